/* Threads of perfd's own, which the program should not notice. */
#ifndef PERFD_CORE_BACKGROUND_H
#define PERFD_CORE_BACKGROUND_H

#include <pthread.h>
#include <stdbool.h>
#include <sys/types.h>

/* Start one with a small stack, all signals blocked and no floating-point traps. Returns 0 or an
 * errno. */
int background_start(pthread_t *thread, void *(*run)(void *), void *data);

/* Whether the caller is inside background_start. */
bool background_is_starting(void);

/* Give the calling thread an empty descriptor table of its own. The program then cannot close its
 * descriptors, pass them to a child, or find its own numbered differently. */
bool background_isolate_descriptors(void);

/* ThreadSanitizer sees this thread's calls into the C library, but not the atomics that order them.
 * It must be switched back before the thread ends. */
void background_hide_from_race_detector(bool is_hidden);

/* Whether the program's last thread has left by the bare exit system call, so that only the caller
 * keeps the process alive. Gives the wait status that the process would have had. */
bool background_is_alone(int *wait_status);

/* pthread_join returns a moment before the kernel stops counting the thread: wait for that. */
void background_await_release(pid_t tid);

/* For when the first thread ends by pthread_exit. The process must then exit as soon as the
 * program's last thread has, which the reporter would prevent. */
void keeper_start(void);

#endif
