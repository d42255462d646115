/* Functions that use a known amount of CPU time in their own code. */
#ifndef TESTS_BURN_H
#define TESTS_BURN_H

#include <time.h>

static inline double cpu_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* A macro, so that all of it has the function and the line of its use. */
#define BURN(seconds)                                                                              \
    for (double burn_end_s = cpu_s() + (seconds); cpu_s() < burn_end_s;)                           \
        for (volatile int burn_round = 0; burn_round < 400000; burn_round = burn_round + 1)

#define APART __attribute__((noinline))

#endif
