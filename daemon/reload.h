/* Putting the settings into force, at the start and on SIGHUP, and checking them beforehand. */
#ifndef PERFD_DAEMON_RELOAD_H
#define PERFD_DAEMON_RELOAD_H

#include "daemon/base/state.h"

/* Logs each wrong line, and each file named there that cannot be used. True if there is none. */
bool reload_check(const struct config *config);

/* Before the daemon starts. It goes on without what is wrong, and tells new jobs so. */
void reload_first(struct daemon *daemon);

/* Reads the file again. If anything is wrong, all stays as it was. */
void reload(struct daemon *daemon);

#endif
