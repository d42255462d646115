/* A job's directory and daemon on a node other than that of `perfctl run`.
 *
 * The ranks of the node share it. The first sets it up, and the last sees its data to the root and
 * removes it; that rank's end waits for this, since a scheduler then kills what is left. If all
 * are killed, a janitor does it. */
#ifndef PERFD_CLI_NODES_OUTPOST_H
#define PERFD_CLI_NODES_OUTPOST_H

#include "cli/source/connection.h"

struct outpost {
    char *dir;                     /* the daemon's runtime directory */
    struct connection *connection; /* NULL while there is no daemon */
    bool has_daemon;
    bool is_cancelled; /* the caller's to set, before it leaves */
    int presence_fd;
};

/* With an empty `ticket` it has no daemon, only the directory. Leave it after a failure too.
 * Changes the caller's environment. */
bool outpost_join(struct outpost *outpost, const char *token, const char *ticket);

/* Call when the connection has closed, and now and then while it is NULL. */
void outpost_reconnect(struct outpost *outpost);

void outpost_leave(struct outpost *outpost);

#endif
