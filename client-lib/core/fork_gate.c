#include "client-lib/core/fork_gate.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <unistd.h>

#define NAP_NS 100000
#define NAPS_MAX 1300 /* with the timer's slack */

static atomic_int forks;
static atomic_bool is_reading;
static __attribute__((tls_model("initial-exec"))) _Thread_local bool has_joined;

static void nap(void)
{
    const int saved_errno = errno;
    syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = NAP_NS}, NULL);
    errno = saved_errno;
}

void fork_gate_join(void)
{
    has_joined = true;
}

int gated_clock_gettime(clockid_t clock, struct timespec *time)
{
    if (!has_joined)
        return clock_gettime(clock, time);
    atomic_store(&is_reading, true);
    for (int naps = 0; atomic_load(&forks) > 0 && naps < NAPS_MAX; naps++) {
        atomic_store(&is_reading, false);
        nap();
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
        nap();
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
