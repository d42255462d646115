/* Moves the blame from the ranks that wait to the rank that is late. A rank that waits for a
 * message looks among those that edges join it to, and one that waits in a collective among all.
 * Waits that no rank's lateness explains are the network's. */
#ifndef PERFD_ANOMALY_BLAME_H
#define PERFD_ANOMALY_BLAME_H

#include "lib/anomaly/scorer.h"

struct blame;

struct blame *blame_create(void);
void blame_destroy(struct blame *blame);

/* For each graph in turn, with a finding and a cell for each node. The cells come with the ranks'
 * own scores. */
void blame_move(struct blame *blame, const struct graph *graph, const struct finding *findings,
                struct score_cell *cells);

#endif
