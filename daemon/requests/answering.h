/* The requests that children pass up. */
#ifndef PERFD_DAEMON_REQUESTS_ANSWERING_H
#define PERFD_DAEMON_REQUESTS_ANSWERING_H

#include "daemon/link/peer.h"

/* For parts.c. */
void answering_take_request(struct peer *child, struct wire_reader *fields);
void answering_hear_down(struct peer *child);

#endif
