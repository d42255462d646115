/* What the daemon does about a new anomaly. */
#ifndef PERFD_DAEMON_JOBS_ALERTS_H
#define PERFD_DAEMON_JOBS_ALERTS_H

#include "daemon/jobs/live_job.h"
#include "lib/model/anomalies.h"

/* In the loop's thread, when live->job->anomalies has `fresh` more events. Each is acted on once,
 * most often while it is open: its end, size and ranks may yet grow. One that may be a periodic
 * halt waits in `held`, a list of int64_t that starts empty, until it proves to be something else.
 */
void alerts_raise(struct live_job *live, guint fresh, GArray *held);

#endif
