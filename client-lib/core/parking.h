/* Whether the threads that are in no MPI call could wake by themselves. A thread is parked if it
 * waits with no time limit for a futex that only a thread of its process can release, as in a lock,
 * a queue or a join. Every doubt speaks against that. */
#ifndef PERFD_CORE_PARKING_H
#define PERFD_CORE_PARKING_H

#include <stdbool.h>

/* For the reporter, before each report. It reads /proc only once MPI calls have stood still. */
void parking_review(void);

/* Whether some thread stays in one MPI call, and all in none are parked, apart from MPI's own. */
bool parking_holds_all(void);

#endif
