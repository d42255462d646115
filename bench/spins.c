/* Regions that spin for a known time. Prints the time that each kind took by its own clock. */
#define _GNU_SOURCE
#define BENCH_CLOCK CLOCK_MONOTONIC
#include <perfd.h>

#include "rounds.h"

#define EACH_NS 3e8

static void spin(const char *name, double length_ns)
{
    double sum_ns = 0;
    while (sum_ns < EACH_NS) {
        perfd_begin(name);
        const double start_ns = cpu_ns();
        double now_ns = start_ns;
        while (now_ns - start_ns < length_ns)
            now_ns = cpu_ns();
        perfd_end(name);
        sum_ns += now_ns - start_ns;
    }
    printf("%s %.0f\n", name, sum_ns);
}

int main(void)
{
    spin("10us", 1e4);
    spin("1ms", 1e6);
    spin("100ms", 1e8);
    return 0;
}
