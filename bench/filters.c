/* The cost of calls that a filter drops or keeps, and of those that are only counted. Names that
 * begin with "dropped" are for the filter to exclude. Usage: filters ROUNDS CALLS */
#include <perfd.h>
#include <stdlib.h>

#define UNHOOKED __attribute__((no_instrument_function))
#define CALLED static __attribute__((noinline))

UNHOOKED static inline double cpu_ns(void);
UNHOOKED static inline void read_clock(void);

#include "rounds.h"

void empty_enter(void *function, void *call_site);
void empty_exit(void *function, void *call_site);

static volatile long sink;

/* What -finstrument-functions makes of the next two, but with the empty hooks. */
UNHOOKED CALLED void with_empty_hooks(void)
{
    empty_enter((void *)with_empty_hooks, __builtin_return_address(0));
    sink = 1;
    empty_exit((void *)with_empty_hooks, __builtin_return_address(0));
}

CALLED void dropped_function(void)
{
    sink = 2;
}

CALLED void kept_function(void)
{
    sink = 3;
}

/* The compiler must not move a region's checks out of the loop. */
#define WORK() __asm__ volatile("" : : : "memory")

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    long rounds = strtol(argv[1], NULL, 10), calls = strtol(argv[2], NULL, 10);
    for (long round = 0; round < rounds; round++) {
        TIME_LOOP("limit", calls, read_clock(); read_clock());
        TIME_LOOP("hooks", calls, with_empty_hooks());
        TIME_LOOP("dropped", calls, PERFD_BEGIN("dropped"); WORK(); PERFD_END("dropped"); WORK());
        TIME_LOOP("increment", calls, sink++);
        TIME_LOOP("dropped_function", calls, dropped_function());
        TIME_LOOP("kept", calls, PERFD_BEGIN("kept"); WORK(); PERFD_END("kept"); WORK());
        TIME_LOOP("kept_function", calls, kept_function());
    }
    return 0;
}
