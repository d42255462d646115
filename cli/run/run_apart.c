#include "cli/run/run_apart.h"

#include <errno.h>
#include <glib.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/base/command.h"

static bool is_told_to_end(const struct child *child)
{
    bool is_told = false;
    for (struct signalfd_siginfo info; read(child->signal_fd, &info, sizeof info) == sizeof info;)
        is_told |= info.ssi_signo == SIGINT || info.ssi_signo == SIGTERM ||
                   info.ssi_signo == SIGHUP || info.ssi_signo == SIGQUIT;
    return is_told;
}

int run_apart(const struct child *child, int (*work)(const void *context), const void *context)
{
    is_told_to_end(child); /* what came before now was meant for the command */
    const pid_t worker = fork();
    if (worker == 0) {
        sigprocmask(SIG_SETMASK, &child->inherited_mask, NULL);
        _exit(work(context));
    }
    if (worker < 0) {
        say("cannot start a process: %s", g_strerror(errno));
        return -1;
    }
    int status = 0;
    while (waitpid(worker, &status, WNOHANG) == 0) {
        poll(&(struct pollfd){.fd = child->signal_fd, .events = POLLIN}, 1, -1);
        if (is_told_to_end(child))
            kill(worker, SIGTERM);
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}
