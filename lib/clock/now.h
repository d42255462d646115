/* This host's clocks, in nanoseconds. */
#ifndef PERFD_CLOCK_NOW_H
#define PERFD_CLOCK_NOW_H

#include <stdint.h>

int64_t now_monotonic_ns(void);

/* The wall clock less the monotonic one. It changes only when the wall clock is set. */
int64_t now_epoch_ns(void);

#endif
