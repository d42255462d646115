/* Starting, running and ending a daemon. */
#ifndef PERFD_DAEMON_DAEMON_H
#define PERFD_DAEMON_DAEMON_H

#include "daemon/base/state.h"

/* The caller fills in `runtime`, `options`, `config`, `state_dir`, `is_system`, `idle_exit_ns` and
 * the sizes in `spool_limits`, and zeroes the rest. On success the sockets listen. */
bool daemon_start(struct daemon *daemon, struct error *err);

/* Serve until SIGTERM, SIGINT or idleness, and then store everything. */
void daemon_run(struct daemon *daemon);

/* Also after a failed start. */
void daemon_clear(struct daemon *daemon);

#endif
