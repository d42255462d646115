/* The cost of a clock read differs tenfold between machines, and is most of a timed call's. */
#include <math.h>
#include <time.h>

#include "cli/filter/filter_suggest.h"

/* Rounds are short and the best counts, so a busy machine gives the figure of an idle one. */
#define ROUNDS 40
#define READS 1000

static double monotonic_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void read_monotonic(void)
{
    for (int i = 0; i < READS; i++)
        monotonic_s();
}

#ifdef __x86_64__
static void read_tsc(void)
{
    for (int i = 0; i < READS; i++)
        __asm__ volatile("" : : "r"(__builtin_ia32_rdtsc()));
}
#endif

static void measure(json_t *request, const char *key, void (*read_often)(void))
{
    double best_s = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        double start_s = monotonic_s();
        read_often();
        best_s = fmin(best_s, monotonic_s() - start_s);
    }
    if (best_s > 0) /* not on a clock that is too coarse */
        json_object_set_new(request, key, json_real(best_s / READS));
}

void suggest_measure_clocks(json_t *request)
{
    measure(request, "monotonic_read_s", read_monotonic);
#ifdef __x86_64__
    measure(request, "tsc_read_s", read_tsc);
#endif
}
