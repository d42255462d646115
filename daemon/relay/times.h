/* Each daemon's model is on its own clock. Every instant that crosses the link passes here. */
#ifndef PERFD_DAEMON_RELAY_TIMES_H
#define PERFD_DAEMON_RELAY_TIMES_H

#include "daemon/link/peer.h"
#include "lib/model/job.h"

/* Both take and give nanoseconds since the epoch, and leave 0 as it is. `job` is NULL for the start
 * of a new one. */
static inline int64_t time_from_child(struct peer *child G_GNUC_UNUSED,
                                      const struct job *job G_GNUC_UNUSED, int64_t time_ns)
{
    return time_ns;
}

static inline int64_t time_for_child(struct peer *child G_GNUC_UNUSED,
                                     const struct job *job G_GNUC_UNUSED, int64_t time_ns)
{
    return time_ns;
}

#endif
