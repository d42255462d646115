/* The archive at the end of a traced `perfctl run`. */
#ifndef PERFD_CLI_RUN_RUN_TRACE_H
#define PERFD_CLI_RUN_RUN_TRACE_H

#include "cli/run/run_child.h"
#include "cli/run/run_job.h"

/* If the JOB `summary` has a trace, write traces.otf2, and say so unless `is_quiet`. A signal that
 * would end a program ends only this. `shown` is the job's directory as the user would type it. */
void run_trace_finish(const struct run_job *job, const struct child *child, const json_t *summary,
                      const char *shown, bool is_quiet);

/* Only the writing, in the caller's process. A trace with no events is no failure. */
bool run_trace_write(const struct run_job *job);

#endif
