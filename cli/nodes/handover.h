/* Before a node's daemon is stopped, its parent should have all that it has. */
#ifndef PERFD_CLI_NODES_HANDOVER_H
#define PERFD_CLI_NODES_HANDOVER_H

#include "cli/source/connection.h"

/* Waits for the user's last processes to end and for the parent to acknowledge, each for a limited
 * time. Returns the daemon's last status, or NULL if it has gone. The parent of a job that
 * `is_cancelled` has often been killed, and gets less time to come back. */
json_t *handover_await(struct connection *connection, bool is_cancelled);

#endif
