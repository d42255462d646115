/* What changed in a process between its reports, packed, and bounded by merging older slices. */
#ifndef PERFD_MODEL_HISTORY_H
#define PERFD_MODEL_HISTORY_H

#include "lib/model/changes.h"
#include "lib/model/job.h"

/* Slices of a process join end to start. One that spans missed reports is as long as the gap. */
struct slice {
    int64_t start_ns;
    int64_t end_ns;
    GBytes *changes; /* see changes.h */
    uint64_t revision;
};

static inline struct slice *history_at(const struct process *process, guint index)
{
    return &g_array_index(process->slices, struct slice, index);
}

/* Append the slice that ends at the process's latest report. Reorders `changes`.
 * Neighbours are merged, the older the more: past 2,048 slices or, in more than 40, past 512 KiB or
 * the process's share of the job's 16 MiB. */
void history_append(struct job *job, struct process *process, GArray *changes);

/* A snapshot whose calls, times, metrics, pairs and cumulative counters are those of the last
 * `duration_ns` before job_latest_ns. The window begins at the slice boundary nearest to that;
 * with other hosts, it is made of whole rounds of their totals, so it may also end earlier.
 * `covered_ns` says how long it really is. A node's min and max are unknown, and its whole time is
 * in closed_ticks; `samples` and `sum` of other counters are the window's, min and max the run's.
 */
struct job *history_window(const struct job *job, int64_t duration_ns, int64_t *covered_ns);

/* The same for one slice of one of the job's processes. Release it with process_unref. */
struct process *history_slice(const struct job *job, const struct process *process,
                              const struct slice *slice);

#endif
