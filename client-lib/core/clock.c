#include "client-lib/core/clock.h"

#include <string.h>

#include "client-lib/core/fork_gate.h"

#ifdef __x86_64__
#include <cpuid.h>
#include <sys/prctl.h>

#include "lib/wire/procfs.h"

#define CPUID_POWER_MANAGEMENT 0x80000007
#define INVARIANT_TSC (1u << 8)

static bool lists_tsc(const char *path)
{
    char sources[256];
    procfs_read(path, sources, sizeof sources);
    char *rest = sources;
    for (const char *word; (word = strsep(&rest, " \n"));)
        if (strcmp(word, "tsc") == 0)
            return true;
    return false;
}

/* The kernel checks that the cores' counters agree, and withdraws the source if they do not. */
bool clock_tsc_is_trustworthy(void)
{
    int mode = PR_TSC_ENABLE;
    unsigned a, b, c, d;
    prctl(PR_GET_TSC, &mode);
    if (mode != PR_TSC_ENABLE)
        return false;
    if (lists_tsc("/sys/devices/system/clocksource/clocksource0/current_clocksource"))
        return true;
    return lists_tsc("/sys/devices/system/clocksource/clocksource0/available_clocksource") &&
           __get_cpuid(CPUID_POWER_MANAGEMENT, &a, &b, &c, &d) && (d & INVARIANT_TSC);
}
#else
bool clock_tsc_is_trustworthy(void)
{
    return false;
}
#endif

static uint64_t read_clock(clockid_t clock)
{
    struct timespec now;
    gated_clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * NS_PER_S + (uint64_t)now.tv_nsec;
}

uint64_t clock_monotonic_ns(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

uint64_t clock_wall_ns(void)
{
    return read_clock(CLOCK_REALTIME);
}

/* An interruption between the two readings would skew the tick rate, so take the best of a few. */
struct anchor clock_anchor(bool use_tsc)
{
    struct anchor best = {0};
    uint64_t narrowest = UINT64_MAX;
    for (int attempt = 0; attempt < 4; attempt++) {
        uint64_t before = clock_ticks(use_tsc);
        uint64_t ns = clock_monotonic_ns();
        uint64_t width = clock_ticks(use_tsc) - before;
        if (width <= narrowest) {
            narrowest = width;
            best = (struct anchor){use_tsc ? before + width / 2 : ns, ns};
        }
    }
    return best;
}
