/* A library such as libfaketime stands in for clock_gettime, and takes a lock there. If the
 * reporter held that at a fork, the child would hang at its first reading, in a program that has no
 * threads of its own. So the two wait for each other, for a fifth of a second at most. */
#ifndef PERFD_CORE_FORK_GATE_H
#define PERFD_CORE_FORK_GATE_H

#include <time.h>

int gated_clock_gettime(clockid_t clock, struct timespec *time);

/* For pthread_atfork. */
void fork_gate_close(void);
void fork_gate_open(void);
void fork_gate_after_fork(void);

#endif
