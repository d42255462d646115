/* The offset and drift of every host below this daemon, at any depth, for people to see. */
#ifndef PERFD_DAEMON_RELAY_HOST_CLOCKS_H
#define PERFD_DAEMON_RELAY_HOST_CLOCKS_H

#include "daemon/link/peer.h"
#include "lib/model/hosts.h"

/* The child's own, and in `below` what its host_clocks_put has written, if anything. */
void host_clocks_take(struct peer *child, struct host_clock clock, struct wire_reader *below);
void host_clocks_put(const struct daemon *daemon, struct wire_writer *out);

/* Copy what is new of the child, and of those below it, to the job's hosts. */
void host_clocks_stamp(struct peer *child, struct job *job);

#endif
