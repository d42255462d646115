/* The ticket with which the daemons of other nodes reach a job. Whichever process of the job first
 * needs one leaves it in the runtime directory, for `perfctl run` to give back to a new daemon. */
#ifndef PERFD_CLI_LAUNCHERS_TICKET_H
#define PERFD_CLI_LAUNCHERS_TICKET_H

#include "cli/source/connection.h"

/* Has the daemon listen for the job. `address` may be NULL for all of the host's. */
char *ticket_obtain(struct connection *connection, const char *id, const char *token,
                    const char *address, struct error *err);

/* Has it listen again, if the job has a ticket. */
void ticket_restore(struct connection *connection, const char *id, const char *token);

void ticket_discard(const char *runtime_dir, const char *token);

/* Whether the daemon that gave this answer to daemon.status is one of a tree. */
bool status_is_linked(const json_t *status);

#endif
