/* Keeps a live job's store up to date. live_job.h has the functions that ask for a write. */
#ifndef PERFD_DAEMON_JOBS_CHECKPOINTS_H
#define PERFD_DAEMON_JOBS_CHECKPOINTS_H

#include "daemon/jobs/live_job.h"

void checkpoints_open(struct live_job *live);

/* Nothing may be writing it. */
void checkpoints_close(struct live_job *live);

#endif
