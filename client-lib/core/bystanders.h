/* Bystanders are the threads that the program has started, and that have not called MPI yet. One
 * that sleeps has no event to show for itself, and may still wake and release another rank. */
#ifndef PERFD_CORE_BYSTANDERS_H
#define PERFD_CORE_BYSTANDERS_H

#include <stdbool.h>
#include <sys/types.h>

bool bystanders_exist(void);

/* The calling thread is none from now on. Async-signal-safe. */
void bystanders_leave(void);

/* Whether the thread is known to have been started by MPI. */
bool bystanders_is_mpis(pid_t tid);

void bystanders_after_fork(void);

#endif
