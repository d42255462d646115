#include "lib/model/history.h"

#define SLICES_MAX 2048
#define BYTES_MAX ((size_t)512 << 10)
#define SLICES_ALWAYS_KEPT 64

static struct slice *slice_at(const struct process *process, guint index)
{
    return &g_array_index(process->slices, struct slice, index);
}

static bool exceeds(const struct process *process, double share_of_limits)
{
    size_t bytes = 0;
    guint count = process->slices->len;
    for (guint i = 0; i < count; i++)
        bytes += g_bytes_get_size(slice_at(process, i)->changes);
    return count > SLICES_MAX * share_of_limits ||
           (count > SLICES_ALWAYS_KEPT * share_of_limits &&
            (double)bytes > (double)BYTES_MAX * share_of_limits);
}

static void absorb(struct slice *older, struct slice *newer, uint64_t revision)
{
    g_autoptr(GArray) changes = changes_create();
    changes_unpack(older->changes, changes);
    changes_unpack(newer->changes, changes);
    g_bytes_unref(older->changes);
    g_bytes_unref(newer->changes);
    *older = (struct slice){older->start_ns, newer->end_ns, changes_pack(changes), revision};
}

/* Merge neighbours that together are no longer than `coarseness` times their age. A window of any
 * length is then cut with the same relative precision. */
static void coarsen(struct process *process, double coarseness)
{
    guint kept = 1;
    for (guint i = 1; i < process->slices->len; i++) {
        struct slice *older = slice_at(process, kept - 1), *newer = slice_at(process, i);
        double length_ns = (double)(newer->end_ns - older->start_ns);
        double age_ns = (double)(process->latest_ns - newer->end_ns);
        if (length_ns <= coarseness * (age_ns + 1))
            absorb(older, newer, process->revision);
        else
            *slice_at(process, kept++) = *newer;
    }
    g_array_set_size(process->slices, kept);
}

void history_append(struct process *process, GArray *changes)
{
    guint count = process->slices->len;
    const struct slice slice = {
        .start_ns = count ? slice_at(process, count - 1)->end_ns : process->start_ns,
        .end_ns = process->latest_ns,
        .changes = changes_pack(changes),
        .revision = process->revision,
    };
    g_array_append_val(process->slices, slice);

    /* Both checking and merging pass over all slices, so each is done only now and then. */
    if (process->slices->len % 16 != 0 || !exceeds(process, 1))
        return;
    double coarseness = 1.0 / SLICES_MAX;
    do {
        coarsen(process, coarseness);
        coarseness *= 1.25;
    } while (exceeds(process, 0.75));
}
