/* The relay as the jobs see it. */
#ifndef PERFD_DAEMON_RELAY_HOOKS_H
#define PERFD_DAEMON_RELAY_HOOKS_H

#include "daemon/jobs/relay_hooks.h"

extern const struct relay_hooks relay_hooks;

#endif
