/* Preloaded: makes the system do what its manuals allow, and a quiet machine seldom does.
 *
 *     NO_LOCKS=TEXT   files with TEXT in their path cannot be locked, as on Lustre without flock
 *     INTERRUPTS=FILE while FILE exists, a signal interrupts every third poll that does not wait */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static int has_no_locks(int fd)
{
    char link[64], path[PATH_MAX] = "";
    const char *text = getenv("NO_LOCKS");
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    return text && readlink(link, path, sizeof path - 1) > 0 && strstr(path, text);
}

int fcntl64(int fd, int cmd, ...)
{
    va_list arguments;
    va_start(arguments, cmd);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);
    if ((cmd == F_GETLK || cmd == F_SETLK || cmd == F_SETLKW) && has_no_locks(fd)) {
        errno = ENOSYS;
        return -1;
    }
    return (int)syscall(SYS_fcntl, fd, cmd, argument);
}

/* Only the first thread, since libzmq's own block all signals. */
int poll(struct pollfd *fds, nfds_t nfds, int timeout)
{
    static unsigned count;
    const char *sign = getenv("INTERRUPTS");
    if (timeout == 0 && gettid() == getpid() && sign && access(sign, F_OK) == 0 &&
        ++count % 3 == 0) {
        errno = EINTR;
        return -1;
    }
    const struct timespec wait = {timeout / 1000, timeout % 1000 * 1000000L};
    return ppoll(fds, nfds, timeout < 0 ? NULL : &wait, NULL);
}
