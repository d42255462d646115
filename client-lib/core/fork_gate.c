#include "client-lib/core/fork_gate.h"

#include <stdatomic.h>
#include <stdbool.h>

#include "client-lib/common/nap.h"
#include "client-lib/core/reporter_mark.h"

#define NAP_NS 100000
#define NAPS_MAX 1300 /* with the timer's slack */

static atomic_int forks;
static atomic_bool is_reading;

int gated_clock_gettime(clockid_t clock, struct timespec *time)
{
    if (!reporter_is_caller())
        return clock_gettime(clock, time);
    atomic_store(&is_reading, true);
    for (int naps = 0; atomic_load(&forks) > 0 && naps < NAPS_MAX; naps++) {
        atomic_store(&is_reading, false);
        nap(NAP_NS);
        atomic_store(&is_reading, true);
    }
    const int result = clock_gettime(clock, time);
    atomic_store(&is_reading, false);
    return result;
}

void fork_gate_close(void)
{
    atomic_fetch_add(&forks, 1);
    for (int naps = 0; atomic_load(&is_reading) && naps < NAPS_MAX; naps++)
        nap(NAP_NS);
}

void fork_gate_open(void)
{
    atomic_fetch_sub(&forks, 1);
}

void fork_gate_after_fork(void)
{
    atomic_store(&forks, 0);
    atomic_store(&is_reading, false);
}
