/* One connection to the control socket: its requests in, and its replies out. For control.c. */
#ifndef PERFD_DAEMON_CONTROL_CONTROL_CONNECTION_H
#define PERFD_DAEMON_CONTROL_CONTROL_CONNECTION_H

#include <sys/socket.h>

#include "daemon/control/control.h"
#include "daemon/control/turns.h"

struct control {
    struct daemon *daemon;
    request_handler dispatch;
    struct evconnlistener *listener; /* NULL once it has stopped */
    GHashTable *connections;
    GHashTable *count_by_uid;
    struct turns *turns;
    unsigned unanswered;
};

/* Takes `fd`. The connection is in `connections` until it ends. */
void control_connection_open(struct control *control, int fd, const struct ucred *peer);

/* For `connections`, and for `turns`. */
void control_connection_destroy(void *data);
void control_connection_take_turn(void *data);

unsigned control_connections_of(const struct control *control, uid_t uid);

#endif
