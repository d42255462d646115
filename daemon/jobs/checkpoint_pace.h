/* How often a job is written. A checkpoint has a row for each call path of each thread that has
 * changed, so a large job's must be rarer if they are to leave the cores to the job. In between,
 * those rows go to the store's journal, which costs far less. */
#ifndef PERFD_DAEMON_JOBS_CHECKPOINT_PACE_H
#define PERFD_DAEMON_JOBS_CHECKPOINT_PACE_H

#include "lib/model/job.h"

#define CHECKPOINT_PAUSE_MIN_MS 1000
/* Readers take a job that is unwritten for twice as long for dead. */
#define CHECKPOINT_PAUSE_MAX_MS 60000

struct checkpoint_pace {
    int64_t pause_ms;   /* from one write to the next */
    int64_t journal_ms; /* for so long after a checkpoint, those go to the journal */
};

/* After writing what `job` has changed since `revision`. */
struct checkpoint_pace checkpoint_pace_for(const struct job *job, uint64_t revision);

#endif
