/* How much of a second a rank usually runs, and how much it waits for a CPU. */
#ifndef PERFD_ANOMALY_CPU_USE_H
#define PERFD_ANOMALY_CPU_USE_H

#include "lib/anomaly/graph.h"
#include "lib/anomaly/usual.h"

/* Starts as zeros. */
struct cpu_use {
    struct usual running, queued;
    struct usual next_running, next_queued; /* of the latest slices, while those ask for more */
};

/* The two add up to what the rank asks for, which other processes do not change. When that rises
 * and stays, as after MPI_Init or reading input, what it used before says nothing any more. */
void cpu_use_learn(struct cpu_use *use, const struct graph_node *node);

#endif
