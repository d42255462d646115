/* This host's clocks. */
#ifndef PERFD_CLOCK_NOW_H
#define PERFD_CLOCK_NOW_H

#include <stdint.h>
#include <time.h>

int64_t now_monotonic_ns(void);

/* The wall clock less the monotonic one. It changes only when the wall clock is set. */
int64_t now_epoch_ns(void);

/* Of any clock, such as a thread's CPU time. */
double now_s(clockid_t clock);

#endif
