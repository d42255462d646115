/* A short sleep in one of the program's threads. */
#ifndef PERFD_COMMON_NAP_H
#define PERFD_COMMON_NAP_H

#include <errno.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* For less than a second. Unlike nanosleep it keeps errno, and never cancels the thread. */
static inline void nap(long ns)
{
    const int saved_errno = errno;
    syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = ns}, NULL);
    errno = saved_errno;
}

#endif
