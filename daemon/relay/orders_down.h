/* A job's orders on their way to the nodes. The root alone makes versions; each daemon below adds
 * them to its own copy of the job, and orders.h does the rest there as for any job. */
#ifndef PERFD_DAEMON_RELAY_ORDERS_DOWN_H
#define PERFD_DAEMON_RELAY_ORDERS_DOWN_H

#include "daemon/relay/inflow.h"

/* Sends the child what it lacks: orders, the pace, and the job's id at the root. */
void orders_send_down(struct inflow *inflow);

/* For parts.c. */
void orders_take_from_parent(struct peer *parent, struct wire_reader *fields);

#endif
