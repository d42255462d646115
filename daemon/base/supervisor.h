/* What the daemon and systemd tell each other. With no systemd, or no libsystemd, nothing. */
#ifndef PERFD_DAEMON_BASE_SUPERVISOR_H
#define PERFD_DAEMON_BASE_SUPERVISOR_H

#include <event2/event.h>

/* The listening socket at `path` that the daemon was started with, or -1. */
int supervisor_socket(const char *path);

/* Lines as for sd_notify(3), such as "READY=1". */
void supervisor_tell(const char *state);

/* A timer that shows the loop to be alive, or NULL if nobody watches. */
struct event *supervisor_watchdog(struct event_base *base);

#endif
