/* How the clocks of the hosts below this daemon stand to its own. A parent probes each child for as
 * long as they are connected, and the child tells it of those further down. */
#ifndef PERFD_DAEMON_RELAY_CLOCKS_H
#define PERFD_DAEMON_RELAY_CLOCKS_H

#include "daemon/jobs/live_job.h"
#include "daemon/link/peer.h"
#include "lib/clock/fit.h"

/* For parts.c. */
void clocks_hear_up(struct peer *child);
void clocks_take_probe(struct peer *parent, struct wire_reader *fields);
void clocks_take_echo(struct peer *child, struct wire_reader *fields);

/* A child sends no time before this holds, so its parent always has a fit. */
bool clocks_are_compared(struct peer *parent);

/* Of the child's monotonic clock. NULL until it has answered a probe. */
const struct clock_fit *clocks_fit(struct peer *child);

/* The records of a SPOOL_CLOCK frame, with the probes that came after the first `*told`, which it
 * brings up to date. NULL if there is none. */
GBytes *clocks_news(struct peer *child, const struct job *job, uint64_t *told);

#endif
