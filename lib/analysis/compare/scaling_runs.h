/* Which runs count in a scaling study, and how large each is. */
#ifndef PERFD_ANALYSIS_COMPARE_SCALING_RUNS_H
#define PERFD_ANALYSIS_COMPARE_SCALING_RUNS_H

#include <jansson.h>

#include "lib/base/error.h"

#define SCALING_WORKERS "threads"

/* The complete runs, each with its "resources", in order of those and then of wall time. Adds all
 * to the "runs" of `result`, and notes of those left out. Fails unless there are two sizes. */
json_t *scaling_runs(const json_t *digests, const char *key, json_t *result, struct error *err);

#endif
