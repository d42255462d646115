/* The ranks that an order is for. */
#ifndef PERFD_DAEMON_REQUESTS_ORDER_RANKS_H
#define PERFD_DAEMON_REQUESTS_ORDER_RANKS_H

#include "lib/base/error.h"
#include "lib/model/job.h"

#define RANKS_BYTES_MAX 65536

/* Whether `ranks`, as a user typed it, names only ranks that the job has. It may be replaced by the
 * set that the processes know themselves by. */
bool order_ranks_check(const struct job *job, char **ranks, struct error *err);

#endif
