/* The last resort against work that cannot be counted beforehand. */
#ifndef PERFD_FILTER_CPU_TIME_H
#define PERFD_FILTER_CPU_TIME_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

/* Whether this thread has worked for longer since the first call, when `*start_ms` was 0. */
static inline bool cpu_time_exceeds(int64_t *start_ms, int64_t limit_ms)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    const int64_t now_ms = (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000 + 1;
    if (!*start_ms)
        *start_ms = now_ms;
    return now_ms - *start_ms > limit_ms;
}

#endif
