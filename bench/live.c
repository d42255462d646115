/* A clock made of calls: by any time, it has made one for each millisecond since START_NS of the
 * monotonic clock. It runs until the file "stop" exists. */
#define _GNU_SOURCE
#define BENCH_CLOCK CLOCK_MONOTONIC
#include <perfd.h>
#include <stdlib.h>
#include <unistd.h>

#include "rounds.h"

#define NAP_US 20000
#define LONGEST_NS 6e11

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    const double start_ns = strtod(argv[1], NULL);
    for (long ticks = 0; access("stop", F_OK) != 0;) {
        const double due_ns = cpu_ns() - start_ns;
        if (due_ns > LONGEST_NS)
            return 1;
        for (; (double)(ticks + 1) * 1e6 <= due_ns; ticks++) {
            PERFD_BEGIN("tick");
            PERFD_END("tick");
        }
        usleep(NAP_US);
    }
    return 0;
}
