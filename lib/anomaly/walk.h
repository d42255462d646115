/* The graphs of a job that is not live, one after the other, in memory that does not grow with its
 * length. cli/source/graphs.h chooses between these for a SOURCE. */
#ifndef PERFD_ANOMALY_WALK_H
#define PERFD_ANOMALY_WALK_H

#include "lib/anomaly/graph.h"
#include "lib/base/progress.h"
#include "lib/model/job.h"
#include "lib/trace/trace.h"

/* Reads the trace once. Returns its profile, with no history, which has the graphs' definitions.
 * `progress` may be NULL. After a failure they are gone, and kept graphs can only be released. */
struct job *walk_trace(struct trace *trace, int64_t slice_ns, graph_visitor *visit, void *context,
                       struct progress *progress, struct error *err);

/* Slices that the history has merged are gaps. */
void walk_history(const struct job *job, int64_t slice_ns, graph_visitor *visit, void *context);

/* The end of the last of those, or 0. */
int64_t history_merged_until_ns(const struct job *job);

/* The longest time between the reports of a measured process; no slice can be shorter. */
int64_t history_slice_ns(const struct job *job);

#endif
