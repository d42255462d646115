#include "daemon/detach.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <sched.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "daemon/base/log.h"
#include "schema/control.h"

#define LOG_BYTES_KEPT (1 << 20)

static G_NORETURN void await_readiness(pid_t child, int ready_fd)
{
    char byte;
    int status = 0;
    ssize_t size;
    while ((size = read(ready_fd, &byte, 1)) < 0 && errno == EINTR)
        continue;
    if (size == 1)
        _exit(EXIT_SUCCESS);
    waitpid(child, &status, 0);
    _exit(WIFEXITED(status) && WEXITSTATUS(status) ? WEXITSTATUS(status) : EXIT_FAILURE);
}

/* A launcher waits until every copy of its pipes is closed. */
static void close_inherited(void)
{
    g_autoptr(GArray) open_fds = g_array_new(FALSE, FALSE, sizeof(int));
    GDir *listing = g_dir_open("/proc/self/fd", 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        int fd = (int)strtol(name, NULL, 10);
        g_array_append_val(open_fds, fd);
    }
    if (listing)
        g_dir_close(listing);
    for (guint i = 0; i < open_fds->len; i++)
        if (g_array_index(open_fds, int, i) > STDERR_FILENO)
            close(g_array_index(open_fds, int, i));
    /* Nothing of the daemon's may land on a standard descriptor that was closed. */
    for (int fd = 0; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", O_RDWR);
}

/* Started from a rank, it would be bound to that rank's core and take time only from it. */
static void unbind(void)
{
    cpu_set_t all;
    memset(&all, 0xff, sizeof all);
    sched_setaffinity(0, sizeof all, &all);
}

/* The daemon serves other jobs than the one whose limits it inherits. */
static void lift_limits(void)
{
    static const int resources[] = {RLIMIT_AS, RLIMIT_CPU, RLIMIT_DATA, RLIMIT_FSIZE};
    struct rlimit limit;
    for (size_t i = 0; i < G_N_ELEMENTS(resources); i++)
        if (getrlimit(resources[i], &limit) == 0)
            setrlimit(resources[i], &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

int detach_begin(void)
{
    int ready[2];
    close_inherited();
    signal(SIGCHLD, SIG_DFL);
    pid_t child = pipe2(ready, O_CLOEXEC) == 0 ? fork() : -1;
    if (child < 0)
        return -1;
    close(ready[child ? 1 : 0]);
    if (child)
        await_readiness(child, ready[0]);
    setsid();
    unbind();
    lift_limits();
    return ready[1];
}

static int open_log(const char *runtime_dir)
{
    struct stat status;
    g_autofree char *path = g_build_filename(runtime_dir, CONTROL_LOG_FILE, NULL);
    int start_anew = stat(path, &status) == 0 && status.st_size > LOG_BYTES_KEPT ? O_TRUNC : 0;
    return open(path, O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_CLOEXEC | start_anew, 0600);
}

void detach_finish(int ready_fd, const char *runtime_dir)
{
    int null_fd = open("/dev/null", O_RDWR | O_CLOEXEC), log_fd = open_log(runtime_dir);
    if (null_fd >= 0) {
        dup2(null_fd, STDIN_FILENO);
        dup2(null_fd, STDOUT_FILENO);
        dup2(log_fd >= 0 ? log_fd : null_fd, STDERR_FILENO);
        close(null_fd);
    }
    if (log_fd >= 0)
        close(log_fd);
    log_with_time();
    if (chdir("/") != 0 || write(ready_fd, "", 1) != 1)
        log_line("cannot let go of the process that started the daemon: %s", g_strerror(errno));
    close(ready_fd);
}
