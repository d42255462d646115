/* The relay's side towards the parent, for all jobs. */
#ifndef PERFD_DAEMON_RELAY_UPWARD_H
#define PERFD_DAEMON_RELAY_UPWARD_H

#include "daemon/jobs/live_job.h"
#include "daemon/link/peer.h"

/* Sends all that the link has room for. */
void upward_flush(struct daemon *daemon);

/* Whether the parent is yet to store something, of a job in memory or on disk. */
bool upward_has_unsent(struct daemon *daemon);

/* For how long a daemon that would leave when idle is to stay for that reason; 0 for not at all. */
int64_t upward_patience_ms(struct daemon *daemon);

/* Whether the job must stay in memory: something is owed, and can be sent now. */
bool upward_is_busy(const struct live_job *live);

/* The job of one of the parent's frames, which begin with the stream; NULL if it has gone. */
struct live_job *upward_job(struct peer *parent, struct wire_reader *fields);

/* For parts.c. */
void upward_hear_beat(struct peer *parent);
void upward_hear_room(struct peer *parent);
void upward_hear_down(struct peer *parent);
void upward_take_stored(struct peer *parent, struct wire_reader *fields);
void upward_take_refused(struct peer *parent, struct wire_reader *fields);
void upward_take_pull(struct peer *parent, struct wire_reader *fields);

#endif
