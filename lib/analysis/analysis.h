/* Analyses: functions from a job to JSON. They do no I/O and keep no state, so the daemon runs them
 * on a snapshot in any thread, and perfctl runs the same ones on a job read from disk. */
#ifndef PERFD_ANALYSIS_ANALYSIS_H
#define PERFD_ANALYSIS_ANALYSIS_H

#include <jansson.h>

#include "lib/base/error.h"
#include "lib/model/job.h"

/* The daemon runs the analysis NAME for the request "job.NAME". */
#define ANALYSIS_PREFIX "job."
bool analysis_answers(const char *request);

/* `options` is the request object; keys that an analysis does not know are ignored. Every result
 * is an object with a "job". Returns NULL and fills `err` when an option is wrong. */
json_t *analysis_run(const char *name, const struct job *job, const json_t *options,
                     struct error *err);

/* The JOB object of docs/control-protocol.md. */
json_t *analysis_summary(const struct job *job);

#endif
