/* What one sample costs. A thread that only reads the clock sees each of the kernel's ticks as a
 * gap, so the ticks that bring a sample can be compared with those that bring none. */
#define _GNU_SOURCE
#define BENCH_CLOCK CLOCK_MONOTONIC
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../client-lib/sampler/sampler.h"
#include "rounds.h"

#define GAP_MIN_NS 1000
#define GAP_MAX_NS 500e3 /* in a longer one another thread has run */
#define JITTER_NS INT64_C(50000)

/* As the kernel takes it. The C library's sigaction refuses the signal. */
static struct kernel_action {
    void (*handler)(int, siginfo_t *, void *);
    unsigned long flags;
    void (*restorer)(void);
    uint64_t mask;
} samplers;

static volatile sig_atomic_t samples;

static void on_signal(int number, siginfo_t *info, void *context)
{
    samples++;
    samplers.handler(number, info, context);
}

static void count_samples(void)
{
    syscall(SYS_rt_sigaction, SAMPLER_SIGNAL, NULL, &samplers, sizeof samplers.mask);
    struct kernel_action ours = samplers;
    ours.handler = on_signal;
    syscall(SYS_rt_sigaction, SAMPLER_SIGNAL, &ours, NULL, sizeof ours.mask);
}

struct gap {
    double start_ns;
    double ns;
    bool has_sample;
};

static __attribute__((noinline)) struct gap next_gap(void)
{
    const int before = samples;
    double last_ns = cpu_ns(), now_ns;
    while ((now_ns = cpu_ns()) - last_ns < GAP_MIN_NS)
        last_ns = now_ns;
    return (struct gap){last_ns, now_ns - last_ns, samples != before};
}

static bool is_tick(const struct gap *gap, const struct timespec *tick, double sampled_ns)
{
    const int64_t since_ns = (int64_t)(gap->start_ns - sampled_ns) + JITTER_NS;
    return sampled_ns > 0 && since_ns % tick->tv_nsec < 2 * JITTER_NS;
}

int main(int argc, char **argv)
{
    const double cpu_s = argc > 1 ? strtod(argv[1], NULL) : 1;
    struct timespec tick;
    clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
    count_samples();
    for (double sampled_ns = 0; (double)clock() < cpu_s * CLOCKS_PER_SEC;) {
        const struct gap gap = next_gap();
        if (gap.ns > GAP_MAX_NS || (!gap.has_sample && !is_tick(&gap, &tick, sampled_ns)))
            continue;
        if (gap.has_sample)
            sampled_ns = gap.start_ns;
        printf("%s %.0f\n", gap.has_sample ? "sampled" : "plain", gap.ns);
    }
    printf("rate %.1f\n", samples / cpu_s);
    return 0;
}
