/* Which daemon of a tree answers a request. */
#ifndef PERFD_DAEMON_REQUESTS_ROUTING_H
#define PERFD_DAEMON_REQUESTS_ROUTING_H

#include "daemon/control/control.h"

/* False if this daemon is to handle it; else it has been passed up, or refused. */
bool routing_takes(struct request *request);

bool routing_may_come_from_child(const char *name);

/* Whether the holder of a job's ticket may ask it. */
bool routing_is_about_one_job(const char *name);

#endif
