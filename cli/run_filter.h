/* The filter that `perfctl run` starts a job with. The job reads a copy, so the user's file may be
 * a pipe, or be edited meanwhile. */
#ifndef PERFD_CLI_RUN_FILTER_H
#define PERFD_CLI_RUN_FILTER_H

#include "cli/run_job.h"

/* The text of the filter at `path`, once it has been checked. */
GBytes *run_filter_read(const char *path, struct error *err);

/* Copy `text` into the job's directory, and name the copy in `*environment`. */
bool run_filter_hand_over(GBytes *text, const struct run_job *job, char ***environment,
                          struct error *err);

#endif
