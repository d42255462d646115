/* Preloaded: makes the system do what its manuals allow, and a quiet machine seldom does.
 *
 *     NO_LOCKS=TEXT   files with TEXT in their path cannot be locked, as on Lustre without flock
 *     INTERRUPTS=FILE while FILE exists, a signal interrupts every third poll that does not wait
 *     OTF2_WARNS=1    libotf2 has a warning about each archive that is written */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <otf2/otf2.h>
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

static OTF2_ErrorCallback on_error;
static void *error_data;

OTF2_ErrorCallback OTF2_Error_RegisterCallback(OTF2_ErrorCallback errorCallbackIn, void *userData)
{
    __typeof__(OTF2_Error_RegisterCallback) *next;
    *(void **)&next = dlsym(RTLD_NEXT, __func__);
    return next(on_error = errorCallbackIn, error_data = userData);
}

static void warn(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs(format, stderr);
    on_error(error_data, __FILE__, __LINE__, __func__, OTF2_WARNING, format, arguments);
    va_end(arguments);
}

OTF2_ErrorCode OTF2_Archive_SetCreator(OTF2_Archive *archive, const char *creator)
{
    __typeof__(OTF2_Archive_SetCreator) *next;
    *(void **)&next = dlsym(RTLD_NEXT, __func__);
    if (getenv("OTF2_WARNS"))
        warn("only a warning");
    return next(archive, creator);
}
