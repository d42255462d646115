/* Scores a live job as its reports come. The loop only takes a reading of each; a thread of its own
 * does the rest, and the job's `anomalies` follow within a slice. The readings of a job that goes
 * to a parent go there too, since only its root sees who waits for whom. */
#ifndef PERFD_DAEMON_JOBS_SCORING_H
#define PERFD_DAEMON_JOBS_SCORING_H

#include "daemon/jobs/live_job.h"

/* After a report of the process at `index` has been applied. It covers the time from `start_ns`. */
void scoring_take_report(struct live_job *live, uint32_t index, int64_t start_ns,
                         const GArray *changes, bool was_held);

/* The paths of that process that are scored; NULL before its first report. */
const struct outline *scoring_outline(const struct live_job *live, uint32_t index);

/* Takes the model. A job keeps the first that it is given. */
void scoring_use_model(struct live_job *live, struct model *model);

struct reading;
struct source;

/* Takes a reading that was made on another host. */
void scoring_take_reading(const struct source *source, struct reading *reading);

/* The process has gone with no last report. */
void scoring_take_ending(struct live_job *live, uint32_t index);

/* The job has ended, or the daemon stops: its `anomalies` are complete when this returns. */
void scoring_finish(struct live_job *live);

/* Whether the thread has work of this job, which must then stay. */
bool scoring_is_busy(const struct live_job *live);

void scoring_forget(struct live_job *live);

#endif
