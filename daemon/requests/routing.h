/* Which daemon of a tree answers a request. */
#ifndef PERFD_DAEMON_REQUESTS_ROUTING_H
#define PERFD_DAEMON_REQUESTS_ROUTING_H

#include "daemon/control/control.h"

enum way {
    WAY_OTHER, /* to the root, or else answered here */
    WAY_QUERY, /* the same, and about one job */
    WAY_ORDER, /* to the root or not at all, since that alone makes versions */
    WAY_HERE,
};

/* False if this daemon is to handle it; else it has been passed up, or refused. */
bool routing_takes(struct request *request, enum way way);

#endif
