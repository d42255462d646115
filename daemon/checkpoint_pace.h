/* How often a job is written. A checkpoint has a row for each call path of each thread that has
 * changed, so a large job's must be rarer if they are to leave the cores to the job. */
#ifndef PERFD_DAEMON_CHECKPOINT_PACE_H
#define PERFD_DAEMON_CHECKPOINT_PACE_H

#include "lib/model/job.h"

#define CHECKPOINT_PAUSE_MIN_MS 1000

/* The time to wait after writing what `job` has changed since `revision`. */
int64_t checkpoint_pause_ms(const struct job *job, uint64_t revision);

#endif
