/* The parts of the daemon that use the link. A new one is a row in parts.c for each frame that it
 * takes, and one for each event that it wants to hear of. */
#ifndef PERFD_DAEMON_PARTS_H
#define PERFD_DAEMON_PARTS_H

#include "daemon/link/peer.h"

enum peer_event {
    PEER_UP,
    PEER_DOWN,     /* nothing can be sent any more; forget the peer */
    PEER_BEAT,     /* every LINK_BEAT_MS */
    PEER_HAS_ROOM, /* its backlog has shrunk */
};

void parts_tell(struct peer *peer, enum peer_event event);

/* A handler that leaves `fields->failed` set ends the connection. Unknown frames are skipped. */
void parts_handle(struct peer *peer, unsigned type, struct wire_reader *fields);

#endif
