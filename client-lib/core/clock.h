/* Ticks: the TSC where it can be trusted, else nanoseconds of CLOCK_MONOTONIC. The client never
 * converts them; the daemon does, from the anchors that each report carries. */
#ifndef PERFD_CORE_CLOCK_H
#define PERFD_CORE_CLOCK_H

#include <stdbool.h>
#include <stdint.h>

#define NS_PER_MS UINT64_C(1000000)
#define NS_PER_S UINT64_C(1000000000)

/* One instant on both clocks. */
struct anchor {
    uint64_t ticks;
    uint64_t monotonic_ns;
};

bool clock_tsc_is_trustworthy(void);
uint64_t clock_monotonic_ns(void);
uint64_t clock_wall_ns(void);
struct anchor clock_anchor(bool use_tsc);

static inline uint64_t clock_ticks(bool use_tsc)
{
#ifdef __x86_64__
    if (__builtin_expect(use_tsc, 1))
        return __builtin_ia32_rdtsc();
#endif
    (void)use_tsc;
    return clock_monotonic_ns();
}

#endif
