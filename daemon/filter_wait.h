/* Waiting for a job's processes to apply a new version of its filter. */
#ifndef PERFD_DAEMON_FILTER_WAIT_H
#define PERFD_DAEMON_FILTER_WAIT_H

#include "daemon/control.h"
#include "daemon/live_job.h"

/* Answers `request` once the job's filter `index` is stored and each process that it is for has
 * answered, or else after the timeout. */
void filter_wait(struct request *request, struct live_job *live, uint32_t index,
                 uint32_t rule_count, int64_t timeout_ns);

#endif
