/* Last reports that clients left in files because no daemon acknowledged them. */
#ifndef PERFD_DAEMON_JOBS_PENDING_H
#define PERFD_DAEMON_JOBS_PENDING_H

#include "daemon/base/state.h"

/* Reads files as they appear. */
struct pending *pending_create(struct daemon *daemon);
void pending_destroy(struct pending *pending);

/* Read those that are there now. Each is removed once its job has been stored. */
void pending_collect(struct pending *pending);

/* A system daemon may take several turns over them all, so call this too before you give up on a
 * process. `pending` may be NULL. */
void pending_collect_process(struct pending *pending, uint64_t id);

#endif
