/* A report's counters, as a node has them. */
#ifndef PERFD_ANOMALY_USAGE_H
#define PERFD_ANOMALY_USAGE_H

#include "lib/anomaly/graph.h"
#include "lib/model/changes.h"

/* Zero for each counter that the process has, since one that is not among the changes has gained
 * nothing. */
struct graph_usage usage_begin(const struct process *process);

/* Adds a CHANGE_COUNTER to `usage`, if that has a field for it. */
void usage_take(struct graph_usage *usage, const struct process *process,
                const struct change *change);

#endif
