/* A TCP port for children. It takes only CURVE, and only the keys that it is given. */
#ifndef PERFD_DAEMON_LINK_LISTENER_H
#define PERFD_DAEMON_LINK_LISTENER_H

#include "daemon/link/peer.h"

struct listener_plan {
    const char *host; /* an address, a name or "*" */
    uint16_t port;    /* 0 for any */
    struct key secret;
    const char *keys_file; /* the allowed keys, read again when it changes; or else */
    struct key key;        /* the only one */
    struct grant grant;
};

struct listener *listener_open(struct daemon *daemon, const struct listener_plan *plan,
                               struct error *err);
void listener_close(struct listener *listener);

uint16_t listener_port(const struct listener *listener);

/* Why the latest peer was turned away, or what is wrong with the file of keys; or NULL. */
const char *listener_trouble(const struct listener *listener);

#endif
