/* Makes the readings of a large job short, so that its root can score every slice of every rank.
 * Paths of MPI, I/O and idleness stay, and so do the few others that have ever taken much time.
 * The time of the rest counts towards their nearest caller that stays.
 * A reading has had its light paths folded already (lib/anomaly/outline.h), but that sets no bound:
 * it keeps every path of 1 %, and each that is new in an old caller. */
#ifndef PERFD_DAEMON_RELAY_BRIEF_H
#define PERFD_DAEMON_RELAY_BRIEF_H

#include "lib/anomaly/reading.h"

struct brief *brief_create(void);
void brief_destroy(struct brief *brief);

/* Replaces the node's calls with ones that last until the next call. */
void brief_shorten(struct brief *brief, struct graph_node *node);

#endif
