/* Runs slow work off the event loop. */
#ifndef PERFD_DAEMON_WORKERS_H
#define PERFD_DAEMON_WORKERS_H

#include <event2/event.h>
#include <stdbool.h>

typedef void (*task_step)(void *task);

struct workers *workers_create(struct event_base *base, int threads);

/* All its tasks must be done. */
void workers_destroy(struct workers *workers);

/* Call `work` in another thread, and then `done` in the loop's. */
void workers_submit(struct workers *workers, task_step work, task_step done, void *task);

bool workers_are_busy(const struct workers *workers);

#endif
