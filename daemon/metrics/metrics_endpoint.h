/* Serves /metrics. However many scrape, one page is made at a time, off the loop, and shared. */
#ifndef PERFD_DAEMON_METRICS_METRICS_ENDPOINT_H
#define PERFD_DAEMON_METRICS_METRICS_ENDPOINT_H

#include "daemon/base/state.h"

/* NULL if none is configured, or after logging why it cannot listen. The others take NULL. */
struct metrics_endpoint *metrics_endpoint_create(struct daemon *daemon);

/* Close the port. A page may still be under way. */
void metrics_endpoint_stop(struct metrics_endpoint *endpoint);
bool metrics_endpoint_is_busy(const struct metrics_endpoint *endpoint);

void metrics_endpoint_destroy(struct metrics_endpoint *endpoint);

#endif
