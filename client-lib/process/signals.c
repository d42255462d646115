/* Sends the last report when a signal is about to end the process.
 *
 * The handler stands only where the program has the default action, and is shown to the program as
 * that. Python and Open MPI install their own handlers only over the default, and a handler that
 * restores the default and raises its signal again comes back here. */
#include <errno.h>
#include <stdatomic.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "client-lib/core/adapter.h"
#include "client-lib/process/death.h"
#include "client-lib/process/next.h"
#include "client-lib/process/spare_stack.h"

#define HANDLER_STACK_BYTES 8192

#ifndef AT_MINSIGSTKSZ
#define AT_MINSIGSTKSZ 51
#endif

static const int fatal_signals[] = {
    SIGHUP,  SIGINT,  SIGQUIT, SIGILL,  SIGTRAP, SIGABRT, SIGBUS,  SIGFPE,    SIGUSR1, SIGSEGV,
    SIGUSR2, SIGPIPE, SIGALRM, SIGTERM, SIGXCPU, SIGXFSZ, SIGPROF, SIGVTALRM, SIGSYS,
};

static atomic_bool is_standing_in;
static atomic_bool was_called;
static atomic_bool has_small_stack;
static struct sigaction asked[NSIG]; /* by the program, where a handler of this file stands */

static bool is_watched(int number)
{
    for (size_t i = 0; i < sizeof fatal_signals / sizeof fatal_signals[0]; i++)
        if (fatal_signals[i] == number)
            return atomic_load(&is_standing_in);
    return false;
}

static void stand_in_for_default(int number, struct sigaction *old)
{
    struct sigaction action = {.sa_sigaction = death_by_signal,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
    sigfillset(&action.sa_mask);
    next()->sigaction(number, &action, old);
}

/* After a one-shot handler the kernel would put the true default back, so do that part here. */
static void on_one_shot(int number, siginfo_t *info, void *context)
{
    const struct sigaction own = asked[number];
    if (!is_vfork_child())
        asked[number].sa_handler = SIG_DFL;
    stand_in_for_default(number, NULL);
    if (own.sa_handler == SIG_DFL) /* another thread has had the one shot */
        death_by_signal(number, info, context);
    else if (own.sa_handler != SIG_IGN && own.sa_flags & SA_SIGINFO)
        own.sa_sigaction(number, info, context);
    else if (own.sa_handler != SIG_IGN)
        own.sa_handler(number);
}

static void stand_in_for_one_shot(int number, struct sigaction action, struct sigaction *old)
{
    action.sa_sigaction = on_one_shot;
    action.sa_flags |= SA_SIGINFO;
    next()->sigaction(number, &action, old);
}

static int set_watched(int number, const struct sigaction *action, struct sigaction *old)
{
    const struct sigaction asked_before = asked[number];
    const bool stands_in = action && !is_vfork_child();
    if (stands_in)
        asked[number] = *action;
    if (stands_in && action->sa_handler == SIG_DFL)
        stand_in_for_default(number, old);
    else if (stands_in && action->sa_handler != SIG_IGN && action->sa_flags & SA_RESETHAND)
        stand_in_for_one_shot(number, *action, old);
    else if (next()->sigaction(number, action, old) != 0)
        return -1;
    if (old && (old->sa_sigaction == death_by_signal || old->sa_sigaction == on_one_shot))
        *old = asked_before;
    return 0;
}

/* A small signal stack has room for one signal's frame, but not for a sample's on top. Holding is
 * kept to that case: a handler that is left by a jump, as those with SA_NODEFER often are, would
 * leave the sampler's signal blocked, and with it the C library's setuid. */
static bool needs_samples_held(const struct sigaction *action)
{
    return atomic_load(&has_small_stack) &&
           (action->sa_flags & (SA_ONSTACK | SA_NODEFER)) == SA_ONSTACK;
}

void signals_note_stack(size_t size)
{
    if (size >= 2 * getauxval(AT_MINSIGSTKSZ) + HANDLER_STACK_BYTES ||
        atomic_exchange(&has_small_stack, true))
        return;
    int saved_errno = errno;
    struct sigaction action;
    for (int number = 1; number < NSIG; number++) {
        if (next()->sigaction(number, NULL, &action) == 0 && needs_samples_held(&action)) {
            perfd_hold_samples(&action.sa_mask, true);
            next()->sigaction(number, &action, NULL);
        }
    }
    errno = saved_errno;
}

INTERPOSED int sigaction(int sig, const struct sigaction *act, struct sigaction *oact)
{
    atomic_store(&was_called, true);
    struct sigaction held;
    if (act && needs_samples_held(act)) {
        held = *act;
        perfd_hold_samples(&held.sa_mask, true);
        act = &held;
    }
    int result = is_watched(sig) ? set_watched(sig, act, oact) : next()->sigaction(sig, act, oact);
    if (result == 0 && oact)
        perfd_hold_samples(&oact->sa_mask, false);
    return result;
}

INTERPOSED sighandler_t signal(int sig, sighandler_t handler)
{
    struct sigaction old;
    if (!is_watched(sig) || handler == SIG_ERR)
        return next()->signal(sig, handler);
    if (handler == SIG_DFL) {
        set_watched(sig, &(struct sigaction){.sa_handler = SIG_DFL, .sa_flags = SA_RESTART}, &old);
    } else { /* only the C library knows what siginterrupt has asked for */
        set_watched(sig, NULL, &old);
        next()->signal(sig, handler);
    }
    return old.sa_handler;
}

INTERPOSED sighandler_t sysv_signal(int sig, sighandler_t handler)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESETHAND | SA_NODEFER}, old;
    if (!is_watched(sig) || handler == SIG_ERR)
        return next()->sysv_signal(sig, handler);
    set_watched(sig, &action, &old);
    return old.sa_handler;
}

/* What `signal` means in a program compiled as strict ISO C. */
INTERPOSED sighandler_t __sysv_signal(int sig, sighandler_t handler)
{
    return sysv_signal(sig, handler);
}

/* Other names of `signal`. */
INTERPOSED sighandler_t bsd_signal(int sig, sighandler_t handler);

INTERPOSED sighandler_t bsd_signal(int sig, sighandler_t handler)
{
    return signal(sig, handler);
}

INTERPOSED sighandler_t ssignal(int sig, sighandler_t handler)
{
    return signal(sig, handler);
}

__attribute__((constructor)) static void install(void)
{
    /* Opened late, this library cannot hide its handler; and the kernel spares the first process of
     * a container the signals that it has no handler for. */
    struct sigaction old;
    sigaction(SIGTERM, NULL, &old);
    if (!atomic_load(&was_called) || getpid() == 1 || perfd_is_starter())
        return;
    atomic_store(&is_standing_in, true);
    death_init();
    spare_stack_install();
    for (size_t i = 0; i < sizeof fatal_signals / sizeof fatal_signals[0]; i++)
        if (next()->sigaction(fatal_signals[i], NULL, &old) == 0 && old.sa_handler == SIG_DFL)
            stand_in_for_default(fatal_signals[i], NULL);
}
