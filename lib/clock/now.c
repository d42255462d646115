#include "lib/clock/now.h"

#define UNINTERRUPTED_NS 5000
#define ATTEMPTS_MAX 8

static int64_t read_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

int64_t now_monotonic_ns(void)
{
    return read_ns(CLOCK_MONOTONIC);
}

int64_t now_epoch_ns(void)
{
    for (int attempt = 1;; attempt++) {
        const int64_t before_ns = now_monotonic_ns(), wall_ns = read_ns(CLOCK_REALTIME);
        const int64_t width_ns = now_monotonic_ns() - before_ns;
        if (width_ns < UNINTERRUPTED_NS || attempt == ATTEMPTS_MAX)
            return wall_ns - before_ns - width_ns / 2;
    }
}

double now_s(clockid_t clock)
{
    return (double)read_ns(clock) / 1e9;
}
