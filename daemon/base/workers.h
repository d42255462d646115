/* Runs slow work off the event loop, and shares the threads' time among users. */
#ifndef PERFD_DAEMON_BASE_WORKERS_H
#define PERFD_DAEMON_BASE_WORKERS_H

#include <event2/event.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

typedef void (*task_step)(void *task);

/* One user gets `threads_per_user` at a time, since a task cannot be interrupted. */
struct workers *workers_create(struct event_base *base, unsigned threads,
                               unsigned threads_per_user);

/* All its tasks must be done. */
void workers_destroy(struct workers *workers);

/* Call `work` in another thread, and then `done` in the loop's. */
void workers_submit_for(struct workers *workers, uid_t uid, task_step work, task_step done,
                        void *task);

/* The same for work that is no user's. */
void workers_submit(struct workers *workers, task_step work, task_step done, void *task);

bool workers_are_busy(const struct workers *workers);

/* The CPU time of the calling thread, by which a task can tell what it costs. */
int64_t workers_cpu_us(void);

#endif
