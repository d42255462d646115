/* What the core finds in sampler.so, which it loads only when sampling is asked for. */
#ifndef PERFD_SAMPLER_SAMPLER_H
#define PERFD_SAMPLER_SAMPLER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SAMPLER_SYMBOL "perfd_sampler"
#define SAMPLER_FRAMES_MAX 120

/* The C library keeps this signal for itself, to tell threads of a setuid. So no program uses it,
 * and none can block, reset or wait for it through that library. */
#define SAMPLER_SIGNAL 33

/* Called in a signal handler of the thread that ran for `cpu_ns`. The addresses, innermost first,
 * are each one past a byte of the instruction, as return addresses are. */
typedef void sample_taker(const uintptr_t *addresses, size_t count, uint64_t cpu_ns);

struct sampler {
    bool (*can_unwind)(void);
    /* Once, after the process has had a second thread. False if the signal cannot be shared. */
    bool (*install)(sample_taker *take, uint64_t period_ns, bool wants_stacks);
    /* Sample the calling thread until it ends, forks or execs. False if it gets no timer. */
    bool (*begin_thread)(void);
    /* The calling thread's return addresses, innermost first. Not for a signal handler. */
    size_t (*backtrace)(uintptr_t *addresses, size_t capacity);
};

#endif
