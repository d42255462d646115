/* Keeps the time that a thread spends reading the clock within PERFD_BUDGET, by choosing the call
 * paths whose timing is thinned (pace.h). It runs in the reporter, apart from perfd_poll_lap. */
#ifndef PERFD_CORE_BUDGET_H
#define PERFD_CORE_BUDGET_H

#include <stdatomic.h>

#include "client-lib/core/clock.h"

#define BUDGET_ROUND_NS (100 * NS_PER_MS)

struct budget {
    double share;      /* of a thread's time; 0 when every call is to be timed */
    double pair_ticks; /* what timing one call costs */
    struct anchor last_round;
    _Atomic uint64_t round_ticks;
};

void budget_init(struct budget *budget);
void budget_after_fork(struct budget *budget);

/* Does nothing until most of a round has passed since the last. */
void budget_review(struct budget *budget);

#endif
