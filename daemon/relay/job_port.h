/* The port on which the nodes of one job reach its root, with keys that open nothing else. */
#ifndef PERFD_DAEMON_RELAY_JOB_PORT_H
#define PERFD_DAEMON_RELAY_JOB_PORT_H

#include "daemon/jobs/live_job.h"

/* The job's ticket, which stays the same while its port is open. That is opened if need be: as
 * `ticket` says, or with that NULL, anew on `address` ("*" for all). */
const char *job_port_open(struct live_job *live, const char *ticket, const char *address,
                          struct error *err);

/* It also closes by itself soon after the job's end. Accepts any job. */
void job_port_close(struct live_job *live);

#endif
