/* The jobs whose end the parent has not stored yet. Each has an empty file, unsent/HOST/UID-ID in
 * the state directory, so it is sent however long the parent is away, and whoever restarts. */
#ifndef PERFD_DAEMON_RELAY_UNSENT_H
#define PERFD_DAEMON_RELAY_UNSENT_H

#include "daemon/jobs/live_job.h"

void unsent_mark(const struct live_job *live, bool is_unsent);

/* The ids of a user's, as uint64_t. */
GArray *unsent_ids(const struct daemon *daemon, uid_t uid);

/* Whether any is on disk alone. With `takes_up`, a few of those come back into memory. */
bool unsent_find(struct daemon *daemon, bool takes_up);

#endif
