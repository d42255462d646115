/* Tells when a process has died, whoever's it is and however it went. */
#ifndef PERFD_DAEMON_JOBS_WATCH_H
#define PERFD_DAEMON_JOBS_WATCH_H

#include <event2/event.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Calls `on_death` once, a short while after the death, so that what the process sent last can
 * arrive first. The callback may destroy the watch. `birth` is as in procfs_alive. */
struct watch *watch_create(struct event_base *base, pid_t pid, uint64_t birth,
                           void (*on_death)(void *context), void *context);
void watch_destroy(struct watch *watch);

/* False for NULL, and from the moment that the death is noticed. */
bool watch_is_alive(const struct watch *watch);

#endif
