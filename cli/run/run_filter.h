/* The filter that `perfctl run` starts a job with. The job reads a copy, so the user's file may be
 * a pipe, or be edited meanwhile. */
#ifndef PERFD_CLI_RUN_RUN_FILTER_H
#define PERFD_CLI_RUN_RUN_FILTER_H

#include "cli/base/filter_file.h"
#include "cli/run/run_job.h"

/* Copy a checked file into the job's directory, and name the copy in `*environment`. */
bool run_filter_hand_over(const struct filter_file *file, const struct run_job *job,
                          char ***environment, struct error *err);

/* Returns the path of a copy in `dir`. */
char *run_filter_copy(GBytes *text, const char *dir, struct error *err);

#endif
