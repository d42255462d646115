/* The parent's end of a job's trace: it takes the children's spools into its own. */
#ifndef PERFD_DAEMON_RELAY_SPOOL_DOWN_H
#define PERFD_DAEMON_RELAY_SPOOL_DOWN_H

#include "daemon/relay/inflow.h"

/* As trace_ingest_flush, after every child has sent what its spool holds now. A child that is lost,
 * or sends nothing for long, is not waited for. */
void spool_down_flush(struct live_job *live, void (*done)(void *context), void *context);

/* Whether a child has yet to send what its spool held at the monotonic `since_us`. Asks for it. */
bool spool_down_awaits(struct live_job *live, int64_t since_us);

void spool_down_forget(struct inflow *inflow);

/* For parts.c. */
void spool_down_take_batch(struct peer *child, struct wire_reader *fields);
void spool_down_take_flushed(struct peer *child, struct wire_reader *fields);

#endif
