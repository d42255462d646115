/* A job that has processes on other hosts: which of those are lost, when the job may count as
 * ended, and at the root the pace. Each function accepts any job. */
#ifndef PERFD_DAEMON_RELAY_REPLICA_H
#define PERFD_DAEMON_RELAY_REPLICA_H

#include "daemon/jobs/live_job.h"
#include "daemon/relay/pace.h"

struct inflow;

/* The job may have processes elsewhere from now on. */
void replica_open(struct live_job *live);
void replica_close(struct live_job *live);

/* For a job read from disk: its remote processes are cut off until their hosts are back. */
void replica_adopt(struct live_job *live);

/* After a restart: nodes that the store had not heard of yet need a moment to connect again. */
void replica_expect_nodes(struct live_job *live);

void replica_add(struct live_job *live, struct inflow *inflow);
void replica_remove(struct live_job *live, struct inflow *inflow);

/* Call when remote processes have begun, ended, been cut off or come back. */
void replica_settle(struct live_job *live);

/* Asked when every known process has ended: whether the job is to count as running for a little
 * longer, since more may be on its way. It is then settled again in a moment. */
bool replica_holds(struct live_job *live);

/* Whether the job waits for other hosts: it is held, or a remote process runs or is cut off. */
bool replica_is_awaited(const struct live_job *live);

/* Whether a child is connected for the job, and whether any of its hosts is lost. */
bool replica_has_children(const struct live_job *live);
bool replica_has_lost_hosts(const struct live_job *live);

/* Its struct inflow, one for each child that has the job; NULL for a job that never had any. */
const GPtrArray *replica_inflows(const struct live_job *live);

/* Bring the clocks of its hosts up to date. */
void replica_stamp_clocks(struct live_job *live);

struct relay_pace replica_pace(const struct live_job *live);

/* To every child of the job. */
void replica_send_orders(struct live_job *live);
void replica_pull(struct live_job *live);

#endif
