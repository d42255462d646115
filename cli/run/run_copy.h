/* The experiment directory of a `perfctl run`: what perfctl adds to it, and all of it where the
 * daemon does not write for the user. */
#ifndef PERFD_CLI_RUN_RUN_COPY_H
#define PERFD_CLI_RUN_RUN_COPY_H

#include "cli/run/run_job.h"

/* Copy the running job into its directory, if that is this runner's task. Returns the milliseconds
 * after which to do so again, or -1 for never. */
int run_copy_refresh(const struct run_job *job);

/* After the end: copy once more, and name the call sites while their files are still there.
 * Returns whether the directory is whole. */
bool run_copy_complete(const struct run_job *job, const json_t *summary);

#endif
