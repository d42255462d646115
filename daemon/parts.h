/* The parts of the daemon that use the link. A new one is a row in parts.c for each frame that it
 * takes, and one for each event that it wants to hear of. */
#ifndef PERFD_DAEMON_PARTS_H
#define PERFD_DAEMON_PARTS_H

#include "daemon/link/peer.h"

extern const struct link_parts link_parts;

#endif
