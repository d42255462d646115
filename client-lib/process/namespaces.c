/* The kernel lets only a process with one thread enter a user namespace, or by setns a mount
 * namespace, so the reporter steps aside for the call. */
#include <sched.h>

#include "client-lib/core/adapter.h"
#include "client-lib/process/next.h"

#define NEEDS_ONE_THREAD (CLONE_NEWUSER | CLONE_THREAD | CLONE_SIGHAND | CLONE_VM)

static int resume_if(bool suspended, int result)
{
    if (suspended)
        perfd_reporter_resume();
    return result;
}

INTERPOSED int unshare(int flags)
{
    bool suspended = flags & NEEDS_ONE_THREAD && perfd_reporter_suspend();
    return resume_if(suspended, next()->unshare(flags));
}

INTERPOSED int setns(int fd, int nstype)
{
    bool suspended = perfd_reporter_suspend();
    return resume_if(suspended, next()->setns(fd, nstype));
}
