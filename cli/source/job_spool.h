/* Getting at the spool of a job that a daemon serves. */
#ifndef PERFD_CLI_SOURCE_JOB_SPOOL_H
#define PERFD_CLI_SOURCE_JOB_SPOOL_H

#include "cli/source/connection.h"
#include "lib/base/progress.h"

/* Have the job's processes send their events so far to the spool. Those that do not answer are
 * named on stderr. A job that has ended needs no flush, and is no failure. */
bool job_spool_flush(struct connection *connection, const char *id, struct error *err);

/* Copy the spool that the daemon keeps to itself into `spool_dir`, which is new or empty.
 * ERROR_NOT_FOUND when it keeps none. */
bool job_spool_fetch(struct connection *connection, const char *id, const char *spool_dir,
                     struct progress *progress, struct error *err);

#endif
