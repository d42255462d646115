/* What changed in a process between its reports, packed, and bounded by merging older slices. */
#ifndef PERFD_MODEL_HISTORY_H
#define PERFD_MODEL_HISTORY_H

#include "lib/model/job.h"

/* Slices of a process join end to start. One that spans missed reports is as long as the gap. */
struct slice {
    int64_t start_ns;
    int64_t end_ns;
    GBytes *changes; /* packed struct change; docs/schema.md has the format */
    uint64_t revision;
};

enum change_type {
    CHANGE_NODE = 1,    /* thread, index of the node: calls and ticks */
    CHANGE_VALUE = 2,   /* thread, index of the node, metric: amount */
    CHANGE_PAIR = 3,    /* thread, index is the peer: messages and bytes */
    CHANGE_COUNTER = 4, /* index of the counter: amount, if it is cumulative */
    CHANGE_SAMPLES = 5, /* index of the counter: samples and their sum, if it is not */
};

/* Changes with equal keys (the first four fields) add up. */
struct change {
    enum change_type type;
    uint32_t thread;
    uint32_t index;
    uint32_t metric;
    int64_t count;
    int64_t total;
    double amount;
};

/* Append the slice that ends at the process's latest report. Reorders `changes`. */
void history_append(struct process *process, GArray *changes);

/* A snapshot whose calls, times, metrics, pairs and cumulative counters are those of the last
 * `duration_ns` before job_latest_ns. The window begins at the slice boundary nearest to that;
 * `covered_ns` says how long it really is. A node's min and max are unknown, and its whole time is
 * in closed_ticks; `samples` and `sum` of other counters are the window's, min and max the run's. */
struct job *history_window(const struct job *job, int64_t duration_ns, int64_t *covered_ns);

#endif
