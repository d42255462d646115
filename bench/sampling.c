/* The same arithmetic with the sampler's signal let through and held back, in turns. */
#define _GNU_SOURCE
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../client-lib/sampler/sampler.h"
#include "rounds.h"

#define ROUNDS 200
#define STEPS 10000000

/* While its signal is pending, a timer does not run again. */
static void hold_samples(int how)
{
    const uint64_t mask = UINT64_C(1) << (SAMPLER_SIGNAL - 1);
    syscall(SYS_rt_sigprocmask, how, &mask, NULL, sizeof mask);
}

static __attribute__((noinline)) void work(void)
{
    uint64_t state = 1;
    for (long step = 0; step < STEPS; step++) {
        state = state * state + 1;
        __asm__ volatile("" : "+r"(state));
    }
}

int main(void)
{
    for (int round = 0; round < ROUNDS; round++) {
        hold_samples(SIG_BLOCK);
        TIME_LOOP("held", 1, work());
        hold_samples(SIG_UNBLOCK);
        TIME_LOOP("sampled", 1, work());
    }
    return 0;
}
