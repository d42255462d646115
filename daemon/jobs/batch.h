/* The reports of a crowded job wait for up to a second, and each process's are then applied in one
 * go. Scoring still gets a reading of each; the history gets one slice for all. The model is never
 * seen half-way through, and whoever needs it up to date releases the batch first. */
#ifndef PERFD_DAEMON_JOBS_BATCH_H
#define PERFD_DAEMON_JOBS_BATCH_H

#include "daemon/jobs/live_job.h"
#include "daemon/reports/message.h"

#define BATCH_REPORTS_MAX 10 /* of one process */

/* What one process has in its job's batch. All zero at first. */
struct held_reports {
    uint32_t count;
    uint32_t weight; /* its part of the job's */
    struct {
        uint32_t offset, size;
    } places[BATCH_REPORTS_MAX];
};

struct source;

/* Offer each report of a known process; `message` needs only its head. True if it has been kept for
 * later. Otherwise the process's earlier ones have been applied. */
bool batch_hold(struct source *source, const struct message *message, const void *data,
                size_t size);

/* Apply all that waits. */
void batch_release(struct live_job *live);

/* The same for one process, which is about to end. */
void batch_leave(struct source *source);

/* For how long the job's reports may wait as it is now. */
int64_t batch_delay_ns(const struct live_job *live);

/* Until what waits is applied; 0 if nothing does. */
int64_t batch_remaining_ms(const struct live_job *live);

size_t batch_bytes(const struct live_job *live);
void batch_forget(struct live_job *live);

#endif
