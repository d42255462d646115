/* A ZeroMQ ROUTER on a socket in the runtime directory. It belongs to one thread at a time. */
#ifndef PERFD_DAEMON_SOCKETS_ROUTER_H
#define PERFD_DAEMON_SOCKETS_ROUTER_H

#include <glib.h>
#include <zmq.h>

#include "daemon/base/accounts.h"
#include "daemon/sockets/sender.h"
#include "lib/base/error.h"
#include "schema/wire.h"

struct router {
    void *context;
    void *socket; /* for all clients; or else */
    struct lanes *lanes;
    int queued;
    int ready_fd; /* fires on edges only, and a send can swallow one */
};

struct route {
    size_t size;
    uint8_t bytes[sizeof(uid_t) + 256]; /* the user, and then libzmq's routing id */
};

struct delivery {
    struct route route;
    struct sender sender;
    zmq_msg_t message;
};

enum receipt {
    RECEIVED_NOTHING, /* nothing is waiting */
    RECEIVED_MESSAGE,
    RECEIVED_PARTS, /* a message of several, which no client sends */
    RECEIVED_STRAY, /* nothing of use, but more may be waiting */
};

#define ROUTER_PARTS_FAULT "a message must have one part"

/* `router` starts zeroed; close it after a failure too. `queued` messages of a client may wait.
 * With `accounts`, users take turns and have limits. */
bool router_open(struct router *router, int listener_fd, int queued, struct accounts *accounts,
                 struct error *err);
void router_close(struct router *router);

/* Never waits. Finish the delivery whatever the receipt: its sender pays for the time until then.
 */
enum receipt router_receive(struct router *router, struct delivery *delivery);
void router_finish(struct router *router, struct delivery *delivery);

/* False if the client at `route` has gone, or has too much unread. */
bool router_send(struct router *router, GBytes *route, GBytes *message);

/* ACK, RESEND or ERROR. */
void router_reply(struct router *router, const struct route *to, enum wire_message type,
                  uint64_t sequence, bool stored, const char *text);

/* Free it with g_free. */
char *router_refusal(struct sender sender, const struct error *why);

#endif
