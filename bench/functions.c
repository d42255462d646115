/* The cost of a call of an instrumented function, the call itself included.
 * Usage: functions ROUNDS CALLS */
#include <stdlib.h>

#define UNHOOKED __attribute__((no_instrument_function))
#define CALLED static __attribute__((noinline))

UNHOOKED static inline double cpu_ns(void);
UNHOOKED static inline void read_clock(void);

#include "rounds.h"

static volatile long sink;

CALLED void leaf(void)
{
    sink = 1;
}

CALLED long with_result(long value)
{
    sink = value;
    return value + 1;
}

CALLED void branch(void)
{
    leaf();
}

CALLED void trunk(void)
{
    with_result(0);
    branch();
}

static inline __attribute__((always_inline)) void inlined(void)
{
    sink = 2;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    long rounds = strtol(argv[1], NULL, 10), calls = strtol(argv[2], NULL, 10);
    for (long round = 0; round < rounds; round++) {
        TIME_LOOP("limit", calls, read_clock(); read_clock());
        TIME_LOOP("leaf", calls, leaf());
        TIME_LOOP("nested", calls / 4, trunk());
        TIME_LOOP("inlined", calls, inlined());
    }
    return 0;
}
