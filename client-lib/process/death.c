#include "client-lib/process/death.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include "client-lib/core/adapter.h"
#include "client-lib/process/next.h"
#include "lib/wire/procfs.h"

/* Longer than any last report takes. */
#define PARKED_S 3

static _Atomic pid_t owner;
static atomic_bool is_dying;

static void take_ownership(void)
{
    atomic_store(&owner, getpid());
    atomic_store(&is_dying, false);
}

void death_init(void)
{
    take_ownership();
    pthread_atfork(NULL, NULL, take_ownership);
}

bool is_vfork_child(void)
{
    return getpid() != atomic_load(&owner);
}

/* The default action stops all threads at once. Until it is taken they wait in the handler, so that
 * none goes on to print or write a result after the crash. */
static void park_other_threads(int number, pid_t self)
{
    struct procfs_listing listing = {.fd = (int)syscall(SYS_openat, AT_FDCWD, "/proc/self/task",
                                                        O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
    if (listing.fd < 0)
        return;
    for (pid_t tid; (tid = procfs_next(&listing)) >= 0;)
        if (tid != self)
            syscall(SYS_tgkill, getpid(), tid, number);
    syscall(SYS_close, listing.fd);
}

/* The signal comes again, with its own details, as this returns. So the process dies, and dumps its
 * core, at the very place where it was hit. */
void death_by_signal(int number, siginfo_t *info, void *context)
{
    const struct sigaction default_action = {.sa_handler = SIG_DFL};
    const pid_t self = (pid_t)syscall(SYS_gettid);
    int saved_errno = errno;
    if (!is_vfork_child()) {
        if (atomic_exchange(&is_dying, true))
            sleep(PARKED_S);
        park_other_threads(number, self);
        perfd_ending(WIRE_SIGNALLED, number);
    }
    next()->sigaction(number, &default_action, NULL);
    if (syscall(SYS_rt_tgsigqueueinfo, getpid(), self, number, info) != 0)
        raise(number);
    /* The mask that comes back may block it, as after sigsuspend. */
    sigdelset(&((ucontext_t *)context)->uc_sigmask, number);
    errno = saved_errno;
}
