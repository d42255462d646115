/* A trace has no call sites, so the backtraces of its scores are completed from its job. */
#ifndef PERFD_ANALYSIS_ANOMALIES_ANOMALY_BACKTRACES_H
#define PERFD_ANALYSIS_ANOMALIES_ANOMALY_BACKTRACES_H

#include "lib/analysis/core/result.h"

/* The "backtraces" of `result` must count their time from the job's start. False when they become
 * too many. */
bool anomaly_backtraces_place(const struct job *job, json_t *result, struct error *err);

#endif
