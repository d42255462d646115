/* A timer on each thread's CPU clock, and its signal handler. Such a timer stands still while the
 * thread sleeps, and the kernel raises its signal on the way back to user code, so no system call
 * is interrupted. */
#include "client-lib/sampler/sampler.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "client-lib/sampler/unwind.h"

#define NS_PER_S 1000000000
#define GOLDEN_RATIO UINT64_C(0x9e3779b97f4a7c15)
#define SETTLING_NS 20000 /* a timer that is due while it is being set fires at once */

/* As the kernel takes it. The C library's sigaction refuses the signal. */
struct kernel_action {
    void (*handler)(int, siginfo_t *, void *);
    unsigned long flags;
    void (*restorer)(void);
    uint64_t mask;
};

static struct {
    sample_taker *take;
    uint64_t tick_ns;
    uint64_t period_ns; /* a whole number of ticks */
    atomic_uint threads_begun;
    bool wants_stacks;
    pthread_key_t exit_key;
    struct kernel_action of_c_library;
} process;

/* Any other model may allocate at the first use, which would be in the handler. */
static __attribute__((tls_model("initial-exec"))) _Thread_local struct {
    int timer;
    pid_t timer_pid; /* a forked child has the number, but not the timer */
    struct stack_bounds stack;
} thread;

static uintptr_t program_counter(const ucontext_t *context)
{
#if defined(__x86_64__)
    return (uintptr_t)context->uc_mcontext.gregs[REG_RIP];
#elif defined(__aarch64__)
    return context->uc_mcontext.pc;
#else
    (void)context;
    return 0;
#endif
}

/* Apart, so that the handler needs this much stack only when stacks were asked for. */
static __attribute__((noinline)) void take_stack(const ucontext_t *context, uint64_t cpu_ns)
{
    uintptr_t addresses[SAMPLER_FRAMES_MAX];
    addresses[0] = program_counter(context) + 1;
    size_t callers = unwind(context, thread.stack, addresses + 1, SAMPLER_FRAMES_MAX - 1);
    process.take(addresses, 1 + callers, cpu_ns);
}

static void on_signal(int number, siginfo_t *info, void *context)
{
    if (info->si_code != SI_TIMER) {
        process.of_c_library.handler(number, info, context);
        return;
    }
    int saved_errno = errno;
    /* The kernel looks at the timer only at its tick, so several periods may have gone by. */
    uint64_t cpu_ns = process.period_ns * (1 + (uint64_t)info->si_overrun);
    if (process.wants_stacks)
        take_stack(context, cpu_ns);
    else
        process.take(&(uintptr_t){program_counter(context) + 1}, 1, cpu_ns);
    errno = saved_errno;
}

static void end_thread(void *unused)
{
    (void)unused;
    if (thread.timer_pid == getpid())
        syscall(SYS_timer_delete, thread.timer);
}

static bool install(sample_taker *take, uint64_t period_ns, bool wants_stacks)
{
    struct kernel_action *old = &process.of_c_library;
    if (syscall(SYS_rt_sigaction, SAMPLER_SIGNAL, NULL, old, sizeof old->mask) != 0 ||
        !(old->flags & SA_SIGINFO) || pthread_key_create(&process.exit_key, end_thread) != 0)
        return false;
    process.take = take;
    struct timespec tick = {0};
    clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
    process.tick_ns = tick.tv_nsec > 0 ? (uint64_t)tick.tv_nsec : period_ns;
    uint64_t ticks = (period_ns + process.tick_ns / 2) / process.tick_ns;
    process.period_ns = (ticks ? ticks : 1) * process.tick_ns;
    process.wants_stacks = wants_stacks;
    /* The program's signal stack may be too small for a frame, and a handler of the program that
     * left by longjmp would abandon a sample half written. */
    const struct kernel_action action = {on_signal, old->flags & ~(unsigned long)SA_ONSTACK,
                                         old->restorer, UINT64_MAX};
    return syscall(SYS_rt_sigaction, SAMPLER_SIGNAL, &action, NULL, sizeof action.mask) == 0;
}

static struct timespec timespec_of(uint64_t ns)
{
    return (struct timespec){(time_t)(ns / NS_PER_S), (long)(ns % NS_PER_S)};
}

static bool begin_thread(void)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SAMPLER_SIGNAL};
    event._sigev_un._tid = (pid_t)syscall(SYS_gettid);
    if (process.wants_stacks && !thread.stack.high)
        thread.stack = unwind_own_stack();
    if (syscall(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &thread.timer) != 0)
        return false;
    thread.timer_pid = getpid();
    pthread_setspecific(process.exit_key, &process);
    /* Every tick that a thread meets must have the same chance to be a sample, or brief threads
     * would get too few. So they begin at scattered ticks of the period. */
    uint64_t scatter =
        (atomic_fetch_add(&process.threads_begun, 1) + (uint64_t)getpid()) * GOLDEN_RATIO;
    uint64_t skipped_ticks = (scatter >> 32) * (process.period_ns / process.tick_ns) >> 32;
    const struct itimerspec times = {timespec_of(process.period_ns),
                                     timespec_of(skipped_ticks * process.tick_ns + SETTLING_NS)};
    return syscall(SYS_timer_settime, thread.timer, 0, &times, NULL) == 0;
}

static size_t own_backtrace(uintptr_t *addresses, size_t capacity)
{
    ucontext_t context = {0};
    if (!unwind_is_possible())
        return 0;
    const struct stack_bounds stack = thread.stack.high ? thread.stack : unwind_present_stack();
    return getcontext(&context) == 0 ? unwind(&context, stack, addresses, capacity) : 0;
}

__attribute__((visibility("default"))) const struct sampler perfd_sampler = {
    .can_unwind = unwind_is_possible,
    .install = install,
    .begin_thread = begin_thread,
    .backtrace = own_backtrace,
};
