/* The calls of one report by call path, summed over the process's threads. */
#ifndef PERFD_ANOMALY_CALL_SUMS_H
#define PERFD_ANOMALY_CALL_SUMS_H

#include "lib/anomaly/graph.h"
#include "lib/anomaly/outline.h"
#include "lib/model/changes.h"

struct call_sums;

struct call_sums *call_sums_create(void);
void call_sums_destroy(struct call_sums *sums);

/* Then come the report's changes, in order of key; ones that do not fit are ignored.
 * `outline` is NULL when every path counts by itself. */
void call_sums_begin(struct call_sums *sums, const struct process *process,
                     const struct outline *outline);
void call_sums_take_node(struct call_sums *sums, const struct change *change);
void call_sums_take_value(struct call_sums *sums, const struct change *change);

/* `timings` may be NULL. Returns struct graph_call by path, valid until the next beginning. */
const GArray *call_sums_finish(struct call_sums *sums, const GArray *timings);

#endif
