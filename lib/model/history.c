#include "lib/model/history.h"

#define SLICES_MAX 2048
#define PROCESS_BYTES_MAX ((size_t)512 << 10)
#define JOB_BYTES_MAX ((size_t)16 << 20)
#define SLICES_ALWAYS_KEPT 40
#define SLICE_UPKEEP_BYTES 100 /* beside its packed changes */

static size_t bytes_of(const struct slice *slice)
{
    return g_bytes_get_size(slice->changes) + SLICE_UPKEEP_BYTES;
}

static bool exceeds(const struct process *process, size_t bytes_max, double share_of_limits)
{
    const guint count = process->slices->len;
    return count > SLICES_MAX * share_of_limits ||
           (count > SLICES_ALWAYS_KEPT * share_of_limits &&
            (double)process->history_bytes > (double)bytes_max * share_of_limits);
}

static void absorb(struct process *process, struct slice *older, const struct slice *newer)
{
    const struct slice sum = {older->start_ns, newer->end_ns,
                              changes_merge(older->changes, newer->changes), process->revision};
    process->history_bytes += bytes_of(&sum) - bytes_of(older) - bytes_of(newer);
    g_bytes_unref(older->changes);
    g_bytes_unref(newer->changes);
    *older = sum;
}

/* Merge neighbours that together are no longer than `coarseness` times their age. A window of any
 * length is then cut with the same relative precision. */
static void coarsen(struct process *process, double coarseness)
{
    guint kept = 1;
    for (guint i = 1; i < process->slices->len; i++) {
        struct slice *older = history_at(process, kept - 1), *newer = history_at(process, i);
        double length_ns = (double)(newer->end_ns - older->start_ns);
        double age_ns = (double)(process->latest_ns - newer->end_ns);
        if (length_ns <= coarseness * (age_ns + 1))
            absorb(process, older, newer);
        else
            *history_at(process, kept++) = *newer;
    }
    g_array_set_size(process->slices, kept);
}

/* Processes that live briefly, as a script's commands do, take no share of the job's room. */
static void take_share(struct job *job, struct process *process)
{
    job->long_histories++;
    for (guint i = 0; i + 1 < process->slices->len; i++)
        process->history_bytes += bytes_of(history_at(process, i));
}

void history_append(struct job *job, struct process *process, GArray *changes)
{
    guint count = process->slices->len;
    const struct slice slice = {
        .start_ns = count ? history_at(process, count - 1)->end_ns : process->start_ns,
        .end_ns = process->latest_ns,
        .changes = changes_pack(changes),
        .revision = process->revision,
    };
    g_array_append_val(process->slices, slice);

    if (!process->history_bytes && count < SLICES_ALWAYS_KEPT)
        return;
    if (!process->history_bytes)
        take_share(job, process);
    process->history_bytes += bytes_of(&slice);

    const size_t bytes_max = MIN(PROCESS_BYTES_MAX, JOB_BYTES_MAX / MAX(job->long_histories, 1));
    if (!exceeds(process, bytes_max, 1))
        return;
    /* Merging passes over all slices, so it makes room for many. */
    double coarseness = 1.0 / SLICES_MAX;
    do {
        coarsen(process, coarseness);
        coarseness *= 1.25;
    } while (exceeds(process, bytes_max, 0.75));
}
