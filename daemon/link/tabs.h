/* How much of a peer's backlog is each user's, so that a full link holds back only who fills it. */
#ifndef PERFD_DAEMON_LINK_TABS_H
#define PERFD_DAEMON_LINK_TABS_H

#include "daemon/link/peer.h"

/* As peer_send and peer_backlog. */
void tabs_send(struct peer *peer, uid_t uid, enum link_frame type, struct wire_writer *fields);
uint64_t tabs_backlog(struct peer *peer, uid_t uid);

#endif
