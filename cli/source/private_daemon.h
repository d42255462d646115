/* A daemon that perfctl starts for its user, and that leaves by itself when idle. */
#ifndef PERFD_CLI_SOURCE_PRIVATE_DAEMON_H
#define PERFD_CLI_SOURCE_PRIVATE_DAEMON_H

#include "cli/source/connection.h"

/* Connect to the daemon in `runtime_dir` (NULL: any that the user has), starting one if there is
 * none. Any number of perfctl may do this at once. */
struct connection *private_daemon_connect(const char *runtime_dir, struct error *err);

/* The same as with NULL, but never the system's. */
struct connection *private_daemon_connect_own(struct error *err);

#endif
