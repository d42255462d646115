/* Sends the last report when a signal is about to end the process.
 *
 * The handler stands only where the program has the default action, and is shown to the program as
 * that. Python and Open MPI install their own handlers only over the default, and a handler that
 * restores the default and raises its signal again comes back here. */
#include <errno.h>
#include <stdatomic.h>
#include <unistd.h>

#include "client-lib/core/adapter.h"
#include "client-lib/process/next.h"

static const int fatal_signals[] = {
    SIGHUP,  SIGINT,  SIGQUIT, SIGILL,  SIGTRAP, SIGABRT, SIGBUS,  SIGFPE,    SIGUSR1, SIGSEGV,
    SIGUSR2, SIGPIPE, SIGALRM, SIGTERM, SIGXCPU, SIGXFSZ, SIGPROF, SIGVTALRM, SIGSYS,
};

static atomic_bool is_standing_in;
static atomic_bool was_called;

static bool is_watched(int number)
{
    for (size_t i = 0; i < sizeof fatal_signals / sizeof fatal_signals[0]; i++)
        if (fatal_signals[i] == number)
            return atomic_load(&is_standing_in);
    return false;
}

/* The signal stays blocked until this returns, so the process dies, and dumps its core, at the very
 * place where it was hit. */
static void on_fatal_signal(int number)
{
    const struct sigaction default_action = {.sa_handler = SIG_DFL};
    int saved_errno = errno;
    perfd_ending(WIRE_SIGNALLED, number);
    next()->sigaction(number, &default_action, NULL);
    raise(number);
    errno = saved_errno;
}

static void stand_in_for_default(int number, struct sigaction *old)
{
    struct sigaction action = {.sa_handler = on_fatal_signal, .sa_flags = SA_ONSTACK | SA_RESTART};
    sigfillset(&action.sa_mask);
    next()->sigaction(number, &action, old);
}

INTERPOSED int sigaction(int sig, const struct sigaction *act, struct sigaction *oact)
{
    int result = 0;
    atomic_store(&was_called, true);
    if (act && act->sa_handler == SIG_DFL && is_watched(sig))
        stand_in_for_default(sig, oact);
    else
        result = next()->sigaction(sig, act, oact);
    if (result == 0 && oact && oact->sa_handler == on_fatal_signal)
        *oact = (struct sigaction){.sa_handler = SIG_DFL};
    return result;
}

static sighandler_t set_handler(sighandler_t (*set)(int, sighandler_t), int number,
                                sighandler_t handler)
{
    struct sigaction old;
    if (handler == SIG_DFL && is_watched(number))
        stand_in_for_default(number, &old);
    else
        old.sa_handler = set(number, handler);
    return old.sa_handler == on_fatal_signal ? SIG_DFL : old.sa_handler;
}

INTERPOSED sighandler_t signal(int sig, sighandler_t handler)
{
    return set_handler(next()->signal, sig, handler);
}

/* What `signal` means in a program compiled as strict ISO C. */
INTERPOSED sighandler_t __sysv_signal(int sig, sighandler_t handler)
{
    return set_handler(next()->sysv_signal, sig, handler);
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
    for (size_t i = 0; i < sizeof fatal_signals / sizeof fatal_signals[0]; i++)
        if (next()->sigaction(fatal_signals[i], NULL, &old) == 0 && old.sa_handler == SIG_DFL)
            stand_in_for_default(fatal_signals[i], NULL);
}
