/* The MPI calls between which a rank lost its time, from its history. */
#include "lib/analysis/anomalies/anomaly_cells.h"
#include "lib/model/history.h"

#define SLICES_AHEAD 600 /* within which a rank that has made no call must go on */

static guint first_ending_after(const struct process *process, int64_t time_ns)
{
    guint low = 0, high = process->slices->len;
    while (low < high) {
        const guint middle = low + (high - low) / 2;
        if (history_at(process, middle)->end_ns > time_ns)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static const struct path *mpi_path_of(const struct process *process, const struct change *change)
{
    if (change->type != CHANGE_NODE || change->count <= 0 ||
        change->thread >= process->threads->len)
        return NULL;
    const struct thread *thread = process->threads->pdata[change->thread];
    const struct path *path =
        change->index < thread->nodes->len ? thread_node(thread, change->index)->path : NULL;
    return path && path->region->kind == WIRE_MPI && !path->parent->parent ? path : NULL;
}

static void add_calls(const struct process *process, const struct slice *slice, const char *name,
                      GArray *neighbours)
{
    g_autoptr(GArray) changes = changes_create();
    changes_unpack(slice->changes, changes);
    for (guint i = 0; i < changes->len; i++) {
        const struct change *change = &g_array_index(changes, struct change, i);
        const struct path *path = mpi_path_of(process, change);
        if (path && (!name || g_str_equal(name, path->region->name)))
            g_array_append_val(neighbours, ((struct neighbour){path->id, (double)change->count}));
    }
}

GArray *anomaly_neighbours(const struct process *process, int64_t time_ns, const char *name)
{
    GArray *neighbours = g_array_new(FALSE, FALSE, sizeof(struct neighbour));
    const guint first = first_ending_after(process, time_ns);
    for (guint i = first; !neighbours->len && i < MIN(process->slices->len, first + SLICES_AHEAD);
         i++)
        add_calls(process, history_at(process, i), name, neighbours);
    double calls = 0;
    for (guint i = 0; i < neighbours->len; i++)
        calls += g_array_index(neighbours, struct neighbour, i).share;
    for (guint i = 0; i < neighbours->len; i++)
        g_array_index(neighbours, struct neighbour, i).share /= calls;
    return neighbours;
}
