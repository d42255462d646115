/* The child's end of a job's trace: it keeps the parent's copy of its spool up to date, with one
 * batch on its way at a time. Each function accepts any job. */
#ifndef PERFD_DAEMON_RELAY_SPOOL_UP_H
#define PERFD_DAEMON_RELAY_SPOOL_UP_H

#include "daemon/jobs/live_job.h"
#include "daemon/link/peer.h"

/* Send whatever is due, if the job has a stream. */
void spool_up_review(struct live_job *live);

/* The job's stream has ended. */
void spool_up_forget(struct live_job *live);

/* Whether the job has ended, and the parent is yet to have all of its trace. */
bool spool_up_is_owed(const struct live_job *live);

/* For parts.c. */
void spool_up_take_receipt(struct peer *parent, struct wire_reader *fields);
void spool_up_take_flush(struct peer *parent, struct wire_reader *fields);
void spool_up_hear_beat(struct peer *parent);

#endif
