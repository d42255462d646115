#include "cli/nodes/outpost.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/base/fields.h"
#include "cli/nodes/handover.h"
#include "cli/source/private_daemon.h"
#include "lib/base/folders.h"
#include "lib/wire/procfs.h"

/* Locked by whoever joins or leaves. */
#define GATE "gate"
/* A FIFO that every rank holds open for writing, so it reads as ended when none is left. */
#define PRESENCE "presence"

#define GATE_PATIENCE_US (INT64_C(30) * G_USEC_PER_SEC)
#define STOP_PATIENCE_US (INT64_C(5) * G_USEC_PER_SEC)
#define POLL_US 3000
#define JOIN_ATTEMPTS 3

static int open_in(const struct outpost *outpost, const char *name, int flags)
{
    g_autofree char *path = g_build_filename(outpost->dir, name, NULL);
    return open(path, flags | O_CLOEXEC | O_NOFOLLOW, 0600);
}

/* Its name is plain to see, and between two launches of a job anyone may take it. */
static bool is_own(const struct outpost *outpost)
{
    struct stat status;
    return lstat(outpost->dir, &status) == 0 && S_ISDIR(status.st_mode) &&
           status.st_uid == geteuid();
}

/* -1 if the directory has been removed or is another user's, or its holder is stuck. */
static int lock_gate(const struct outpost *outpost, int flags)
{
    struct stat status;
    const int64_t deadline_us = g_get_monotonic_time() + GATE_PATIENCE_US;
    const int fd = is_own(outpost) ? open_in(outpost, GATE, O_RDWR | flags) : -1;
    if (fd < 0)
        return -1;
    bool is_locked;
    while (!(is_locked = flock(fd, LOCK_EX | LOCK_NB) == 0) && errno == EWOULDBLOCK &&
           g_get_monotonic_time() < deadline_us)
        g_usleep(POLL_US);
    if (is_locked && fstat(fd, &status) == 0 && status.st_nlink > 0)
        return fd;
    close(fd);
    return -1;
}

static bool is_deserted(const struct outpost *outpost)
{
    char byte;
    const int fd = open_in(outpost, PRESENCE, O_RDONLY | O_NONBLOCK);
    const bool has_ended = fd < 0 || read(fd, &byte, 1) == 0;
    if (fd >= 0)
        close(fd);
    return has_ended;
}

static void stop(pid_t daemon)
{
    struct procfs_stat stat;
    if (daemon <= 0 || !procfs_stat(daemon, &stat))
        return;
    const int64_t deadline_us = g_get_monotonic_time() + STOP_PATIENCE_US;
    kill(daemon, SIGTERM);
    while (procfs_alive(daemon, stat.birth) && g_get_monotonic_time() < deadline_us)
        g_usleep(POLL_US);
    if (procfs_alive(daemon, stat.birth))
        kill(daemon, SIGKILL);
}

/* Slurm's SIGTERM reaches the daemon too. The next one takes up the ranks' last reports. */
static void retire_daemon(struct outpost *outpost)
{
    for (int attempt = 0; attempt < 2; attempt++) {
        outpost_reconnect(outpost);
        if (!outpost->connection)
            return;
        const pid_t daemon = connection_peer(outpost->connection);
        json_auto_t *status = handover_await(outpost->connection, outpost->is_cancelled);
        stop(daemon);
        if (status)
            return;
    }
}

/* Returns whether the directory is gone. It moves aside first, so that a rank which comes late
 * finds all of it or nothing. */
static bool remove_if_deserted(struct outpost *outpost)
{
    const int gate = lock_gate(outpost, 0);
    if (gate < 0)
        return true;
    const bool is_last = is_deserted(outpost);
    if (is_last && outpost->has_daemon)
        retire_daemon(outpost);
    g_autofree char *aside = g_strdup_printf("%s.%d", outpost->dir, (int)getpid());
    if (is_last)
        folder_remove(rename(outpost->dir, aside) == 0 ? aside : outpost->dir);
    close(gate);
    return is_last;
}

/* It holds nothing of the rank's, and only SIGKILL ends it early. */
static G_NORETURN void be_janitor(struct outpost *outpost)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    setsid();
    closefrom(0);
    for (int fd = 0; fd <= STDERR_FILENO; fd++)
        open("/dev/null", O_RDWR);
    const int presence = open_in(outpost, PRESENCE, O_RDONLY | O_NONBLOCK);
    if (chdir("/") != 0 || presence < 0 || fcntl(presence, F_SETFL, 0) != 0)
        _exit(EXIT_FAILURE);
    struct stat status;
    for (char byte; read(presence, &byte, 1) == 0 && fstat(presence, &status) == 0 &&
                    status.st_nlink > 0 && !remove_if_deserted(outpost);)
        continue;
    _exit(EXIT_SUCCESS);
}

static void start_janitor(struct outpost *outpost)
{
    const pid_t child = fork();
    if (child == 0 && fork() == 0)
        be_janitor(outpost);
    if (child == 0)
        _exit(EXIT_SUCCESS);
    if (child > 0)
        waitpid(child, NULL, 0);
}

static bool enter(struct outpost *outpost)
{
    mkdir(outpost->dir, 0700);
    const int gate = lock_gate(outpost, O_CREAT);
    if (gate < 0)
        return false;
    g_autofree char *presence = g_build_filename(outpost->dir, PRESENCE, NULL);
    g_autofree char *state = g_build_filename(outpost->dir, "state", NULL);
    g_setenv("PERFD_STATE_DIR", state, TRUE);
    const bool is_first = mkfifo(presence, 0600) == 0;
    outpost->presence_fd = open_in(outpost, PRESENCE, O_RDWR);
    if (is_first)
        start_janitor(outpost);
    outpost_reconnect(outpost);
    close(gate);
    return true;
}

bool outpost_join(struct outpost *outpost, const char *token, const char *ticket)
{
    *outpost = (struct outpost){.has_daemon = ticket[0], .presence_fd = -1};
    /* The host is in the name, as nodes may share the directory for temporary files. */
    g_autofree char *whose = g_strconcat(token, "\n", g_get_host_name(), NULL);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, whose, -1);
    const char *chosen = g_get_tmp_dir();
    const bool is_usable = g_path_is_absolute(chosen) && access(chosen, W_OK | X_OK) == 0;
    outpost->dir = g_strdup_printf("%s/perfd-node-%.16s", is_usable ? chosen : "/tmp", digest);
    g_setenv("PERFD_TICKET", ticket, TRUE);
    for (int attempt = 0; attempt < JOIN_ATTEMPTS && !enter(outpost); attempt++)
        continue;
    return outpost->presence_fd >= 0 && (outpost->connection || !outpost->has_daemon);
}

void outpost_reconnect(struct outpost *outpost)
{
    g_clear_pointer(&outpost->connection, connection_close);
    if (outpost->has_daemon)
        outpost->connection = private_daemon_connect(outpost->dir, &(struct error){0});
}

void outpost_leave(struct outpost *outpost)
{
    if (outpost->presence_fd >= 0)
        close(outpost->presence_fd);
    remove_if_deserted(outpost);
    g_clear_pointer(&outpost->connection, connection_close);
    g_free(outpost->dir);
}
