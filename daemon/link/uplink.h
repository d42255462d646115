/* The way to the parent: it connects, and connects again whenever that is lost. */
#ifndef PERFD_DAEMON_LINK_UPLINK_H
#define PERFD_DAEMON_LINK_UPLINK_H

#include "daemon/link/peer.h"

struct uplink_plan {
    char **addresses; /* "HOST:PORT" of one parent; the first to answer is used */
    struct key parent_key;
    struct key_pair keys;
    const char *parent_key_name; /* where the keys come from, for messages */
    const char *key_name;
};

struct uplink *uplink_open(struct daemon *daemon, const struct uplink_plan *plan);
void uplink_close(struct uplink *uplink);

/* Why there is no connection, with the parent's address; NULL while there is one. */
const char *uplink_trouble(const struct uplink *uplink);

#endif
