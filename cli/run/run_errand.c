#include "cli/run/run_errand.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define NICENESS 10

static void detach(void *unused G_GNUC_UNUSED)
{
    sigset_t none;
    sigemptyset(&none);
    setsid();
    setpriority(PRIO_PROCESS, 0, MAX(getpriority(PRIO_PROCESS, 0), NICENESS));
    (void)signal(SIGPIPE, SIG_DFL);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

/* A pipe would fill up when the program does not read it. */
static int input_with(const char *text)
{
    const int fd = memfd_create("input", MFD_CLOEXEC);
    if (fd < 0 || pwrite(fd, text, strlen(text), 0) == (ssize_t)strlen(text))
        return fd;
    close(fd);
    return -1;
}

pid_t errand_start(const struct errand_order *order, struct error *err)
{
    g_autoptr(GError) error = NULL;
    GPid pid = 0;
    const int log = open(order->log, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    const int input = log < 0 ? -1 : input_with(order->input);
    if (input < 0)
        error_set(err, ERROR_FAILED, "%s: %s", log < 0 ? order->log : "its input",
                  g_strerror(errno));
    else if (!g_spawn_async_with_fds(NULL, order->argv, order->environment,
                                     G_SPAWN_DO_NOT_REAP_CHILD, detach, NULL, &pid, input, log, log,
                                     &error))
        error_set(err, ERROR_FAILED, "%s", error->message);
    if (log >= 0)
        close(log);
    if (input >= 0)
        close(input);
    return pid;
}

bool errand_has_ended(pid_t *pid, bool *has_failed)
{
    int status = 0;
    if (!*pid || waitpid(*pid, &status, WNOHANG) == 0)
        return false;
    *pid = 0;
    *has_failed = status != 0;
    return true;
}
