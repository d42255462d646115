/* The ways out of a process that run no exit handler. Each sends the last report first. */
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

#include "client-lib/core/adapter.h"
#include "client-lib/process/next.h"

INTERPOSED void _exit(int status)
{
    perfd_ending(WIRE_EXITED, status & 0xff);
    next()->exit_now(status);
    __builtin_unreachable();
}

INTERPOSED void _Exit(int status)
{
    _exit(status);
}

INTERPOSED void quick_exit(int status)
{
    perfd_ending(WIRE_EXITED, status & 0xff);
    next()->quick_exit(status);
    __builtin_unreachable();
}

/* The C library's daemon ends its caller behind the back of _exit above, so the caller is a child
 * that has nothing to report. */
INTERPOSED int daemon(int nochdir, int noclose)
{
    pid_t child = fork();
    if (child > 0)
        _exit(0);
    int result = child < 0 ? -1 : next()->daemon(nochdir, noclose);
    if (result == 0)
        perfd_sample_child();
    return result;
}

static int exec_failed(int result)
{
    perfd_continuing();
    return result;
}

INTERPOSED int execve(const char *path, char *const argv[], char *const envp[])
{
    perfd_ending(WIRE_EXECED, 0);
    return exec_failed(next()->execve(path, argv, envp));
}

INTERPOSED int execvpe(const char *file, char *const argv[], char *const envp[])
{
    perfd_ending(WIRE_EXECED, 0);
    return exec_failed(next()->execvpe(file, argv, envp));
}

INTERPOSED int fexecve(int fd, char *const argv[], char *const envp[])
{
    perfd_ending(WIRE_EXECED, 0);
    return exec_failed(next()->fexecve(fd, argv, envp));
}

#if __GLIBC_PREREQ(2, 34)
INTERPOSED int execveat(int fd, const char *path, char *const argv[], char *const envp[], int flags)
{
    perfd_ending(WIRE_EXECED, 0);
    return exec_failed(next()->execveat(fd, path, argv, envp, flags));
}
#endif

/* The C library's other forms reach its execve directly, not through the one above. */

INTERPOSED int execv(const char *path, char *const argv[])
{
    return execve(path, argv, environ);
}

INTERPOSED int execvp(const char *file, char *const argv[])
{
    return execvpe(file, argv, environ);
}

enum list_form {
    LIST_PLAIN,
    LIST_WITH_SEARCH,
    LIST_WITH_ENVIRONMENT,
};

static int exec_list(enum list_form form, const char *file, const char *first, va_list rest)
{
    size_t count = 0;
    va_list counted;
    va_copy(counted, rest);
    for (const char *argument = first; argument; argument = va_arg(counted, const char *))
        count++;
    va_end(counted);

    char *argv[count + 1]; /* on the stack, since the caller may be a vfork child */
    argv[0] = (char *)first;
    for (size_t i = 1; i <= count; i++)
        argv[i] = va_arg(rest, char *);
    char *const *envp = form == LIST_WITH_ENVIRONMENT ? va_arg(rest, char *const *) : environ;
    return form == LIST_WITH_SEARCH ? execvpe(file, argv, envp) : execve(file, argv, envp);
}

#define DEFINE_LIST_FORM(name, form)                                                               \
    INTERPOSED int name(const char *file, const char *arg, ...)                                    \
    {                                                                                              \
        va_list rest;                                                                              \
        va_start(rest, arg);                                                                       \
        int result = exec_list(form, file, arg, rest);                                             \
        va_end(rest);                                                                              \
        return result;                                                                             \
    }

DEFINE_LIST_FORM(execl, LIST_PLAIN)
DEFINE_LIST_FORM(execlp, LIST_WITH_SEARCH)
DEFINE_LIST_FORM(execle, LIST_WITH_ENVIRONMENT)
