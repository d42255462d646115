#include "cli/run/run_child.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/base/command.h"
#include "cli/run/witness.h"

/* The terminal sends these to the whole group, and perfctl must stop and go on with the command. */
static const int job_control_signals[] = {SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT};

void child_prepare(struct child *child)
{
    const struct sigaction default_action = {.sa_handler = SIG_DFL};
    *child = (struct child){.signal_fd = -1};
    sigprocmask(SIG_SETMASK, NULL, &child->inherited_mask);
    sigaction(SIGCHLD, &default_action, &child->inherited_sigchld);
    /* A message that nobody reads must not keep the command from running. */
    sigaction(SIGPIPE, &(struct sigaction){.sa_handler = SIG_IGN}, &child->inherited_sigpipe);
    for (int fd = 0; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", O_RDWR | O_CLOEXEC);
}

static int cannot_run(const char *program, int cause, struct error *err)
{
    struct stat status;
    if (cause == ENOENT && !strchr(program, '/'))
        error_set(err, ERROR_NOT_FOUND, "%s: command not found in PATH%s", program,
                  stat(program, &status) == 0 ? "; put ./ before it for the file here" : "");
    else if (cause == ENOENT && stat(program, &status) == 0)
        error_set(err, ERROR_NOT_FOUND, "cannot run %s: its interpreter is not found", program);
    else
        error_set(err, ERROR_FAILED, "cannot run %s: %s", program, g_strerror(cause));
    return cause == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_EXECUTE;
}

int child_check(const char *program, struct error *err)
{
    g_autofree char *found = g_find_program_in_path(program);
    if (found)
        return 0;
    if (!strchr(program, '/'))
        return cannot_run(program, ENOENT, err);
    return cannot_run(program, access(program, X_OK) == 0 ? EISDIR : errno, err);
}

void child_become(const struct child *child, char **command, char **environment)
{
    struct error err;
    sigaction(SIGCHLD, &child->inherited_sigchld, NULL);
    sigaction(SIGPIPE, &child->inherited_sigpipe, NULL);
    sigprocmask(SIG_SETMASK, &child->inherited_mask, NULL);
    execvpe(command[0], command, environment);
    int status = cannot_run(command[0], errno, &err);
    say("%s", err.message);
    _exit(status);
}

/* Whoever is at the other end of a pipe must see it close when the command closes it. */
static void let_go_of_descriptors(void)
{
    g_autoptr(GDir) listing = g_dir_open("/proc/self/fd", 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        int fd = (int)strtol(name, NULL, 10);
        if (fd > STDERR_FILENO && fcntl(fd, F_GETFD) == 0) /* perfctl's own close on exec */
            close(fd);
    }
    int null_fd = open("/dev/null", O_RDWR | O_CLOEXEC);
    if (null_fd < 0)
        return;
    dup2(null_fd, STDIN_FILENO);
    dup2(null_fd, STDOUT_FILENO);
    close(null_fd);
}

void child_start(struct child *child, char **command, char **environment)
{
    sigset_t taken;
    sigfillset(&taken);
    for (size_t i = 0; i < G_N_ELEMENTS(job_control_signals); i++)
        sigdelset(&taken, job_control_signals[i]);
    sigprocmask(SIG_BLOCK, &taken, &child->inherited_mask);
    child->signal_fd = signalfd(-1, &taken, SFD_NONBLOCK | SFD_CLOEXEC);
    child->pid = child->signal_fd < 0 ? -1 : fork();
    if (child->pid == 0)
        child_become(child, command, environment);
    if (child->pid < 0) {
        say("cannot start %s: %s", command[0], g_strerror(errno));
        child->has_ended = true;
        child->wait_status = W_EXITCODE(EXIT_CANNOT_EXECUTE, 0);
        return;
    }
    let_go_of_descriptors();
    child->witness = witness_create();
}

static bool needs_passing_on(struct child *child, const struct signalfd_siginfo *info)
{
    int number = (int)info->ssi_signo;
    if (number == SIGCHLD || (pid_t)info->ssi_pid == getpid())
        return false;
    bool went_to_group =
        child->witness ? witness_saw(child->witness, number) : info->ssi_code == SI_KERNEL;
    return !went_to_group || getpgid(child->pid) != getpgrp();
}

void child_attend(struct child *child)
{
    for (struct signalfd_siginfo info; read(child->signal_fd, &info, sizeof info) == sizeof info;) {
        child->was_sent_sigterm |= info.ssi_signo == SIGTERM;
        if (needs_passing_on(child, &info))
            kill(child->pid, (int)info.ssi_signo);
    }
    if (waitpid(child->pid, &child->wait_status, WNOHANG) != child->pid)
        return;
    child->has_ended = true;
    g_clear_pointer(&child->witness, witness_destroy);
}

int child_imitate(const struct child *child)
{
    if (WIFEXITED(child->wait_status))
        return WEXITSTATUS(child->wait_status);
    int number = WTERMSIG(child->wait_status);
    sigset_t just_that;
    sigemptyset(&just_that);
    sigaddset(&just_that, number);
    prctl(PR_SET_DUMPABLE, 0); /* perfctl's core would replace the command's */
    signal(number, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &just_that, NULL);
    raise(number);
    return 128 + number;
}
