/* `perfctl run --on-anomaly` and `--dump-anomalies`: asks the daemon for new events now and then,
 * and acts on each as the user. */
#ifndef PERFD_CLI_RUN_RUN_ANOMALY_H
#define PERFD_CLI_RUN_RUN_ANOMALY_H

#include "cli/run/run_job.h"

/* NULL when there is nothing to watch for, which the others accept. */
struct anomaly_watch *anomaly_watch_create(const struct run_settings *settings,
                                           const struct run_job *job);

/* Does what is due, and returns the monotonic time in us at which to call it again. */
int64_t anomaly_watch_attend(struct anomaly_watch *watch);

/* Before the job is closed. */
void anomaly_watch_await_dump(struct anomaly_watch *watch);

/* After it, since only then are its last slices judged. Gives commands a moment, and frees it. */
void anomaly_watch_finish(struct anomaly_watch *watch);

#endif
