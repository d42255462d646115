/* Waits that no late rank explains are the network's: of a link's ends, or of all that wait. */
#ifndef PERFD_ANOMALY_LINKS_H
#define PERFD_ANOMALY_LINKS_H

#include "lib/anomaly/circles.h"

/* `unexplained` is a share of the rank's wait. */
void links_note_wait(struct blame *blame, uint32_t index, float unexplained);

/* After all waits of the slice. */
void links_blame(struct blame *blame);

#endif
