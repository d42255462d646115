#include "daemon/base/runtime.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "daemon/base/supervisor.h"
#include "lib/wire/runtime_dir.h"
#include "schema/control.h"
#include "schema/wire.h"

#define PRIVATE_LOCK_BYTES 2
#define PRIVATE_WAIT_MS 3000

struct runtime {
    char *path;
    int dir_fd;
    int lock_fd;
    int keep_fd;
    GPtrArray *own_sockets; /* the names of those that systemd does not hold */
};

static bool cannot(const struct runtime *runtime, const char *what, struct error *err)
{
    return error_set(err, ERROR_FAILED, "cannot %s in the runtime directory %s: %s", what,
                     runtime->path, g_strerror(errno));
}

static bool open_directory(struct runtime *runtime, bool is_shared, struct error *err)
{
    struct stat status;
    if (g_mkdir_with_parents(runtime->path, is_shared ? 0755 : 0700) != 0)
        return error_set(err, ERROR_FAILED, "cannot make the runtime directory %s: %s",
                         runtime->path, g_strerror(errno));
    runtime->dir_fd = runtime_dir_open(runtime->path);
    if (runtime->dir_fd < 0 || fstat(runtime->dir_fd, &status) != 0)
        return error_set(err, ERROR_FAILED, "cannot use the runtime directory %s: %s",
                         runtime->path,
                         errno == EPERM ? "it belongs to another user" : g_strerror(errno));
    return true;
}

/* A record lock, because the kernel tells who holds one, and its length says what kind of daemon
 * that is. A private one is waited for, since it may only be sitting out its idle time. */
static bool lock(struct runtime *runtime, bool is_private, struct error *err)
{
    const struct flock wanted = {.l_type = F_WRLCK, .l_len = is_private ? PRIVATE_LOCK_BYTES : 1};
    runtime->lock_fd =
        openat(runtime->dir_fd, CONTROL_LOCK_FILE, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    if (runtime->lock_fd < 0)
        return cannot(runtime, "make the lock file", err);
    for (int waited_ms = 0; fcntl(runtime->lock_fd, F_SETLK, &wanted) != 0; waited_ms += 10) {
        struct flock held = wanted;
        if ((errno != EAGAIN && errno != EACCES) || fcntl(runtime->lock_fd, F_GETLK, &held) != 0)
            return cannot(runtime, "take the lock", err);
        bool leaves = held.l_len == PRIVATE_LOCK_BYTES;
        if (held.l_type != F_UNLCK && (is_private || !leaves || waited_ms >= PRIVATE_WAIT_MS))
            return error_set(err, ERROR_LIMIT, "another daemon (pid %d) is already running in %s%s",
                             (int)held.l_pid, runtime->path,
                             leaves ? "; it will stop when its jobs have ended" : "");
        g_usleep(10000);
    }
    return true;
}

/* systemd-tmpfiles removes what is old from /tmp, but leaves a directory that is locked. */
static void keep_from_cleaners(struct runtime *runtime)
{
    runtime->keep_fd = openat(runtime->dir_fd, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (runtime->keep_fd >= 0)
        flock(runtime->keep_fd, LOCK_SH | LOCK_NB);
}

/* Anyone who can reach the directory may leave a report here, but not see or remove another's. */
static bool make_pending_dir(struct runtime *runtime, struct error *err)
{
    struct stat status;
    mkdirat(runtime->dir_fd, WIRE_PENDING_DIR, 0700);
    if (fstatat(runtime->dir_fd, WIRE_PENDING_DIR, &status, AT_SYMLINK_NOFOLLOW) != 0)
        return cannot(runtime, "make " WIRE_PENDING_DIR, err);
    errno = EPERM;
    return (S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
            fchmodat(runtime->dir_fd, WIRE_PENDING_DIR, 01733, 0) == 0) ||
           cannot(runtime, "own " WIRE_PENDING_DIR, err);
}

static void destroy(struct runtime *runtime)
{
    if (runtime->lock_fd >= 0)
        close(runtime->lock_fd);
    if (runtime->keep_fd >= 0)
        close(runtime->keep_fd);
    if (runtime->dir_fd >= 0)
        close(runtime->dir_fd);
    g_ptr_array_unref(runtime->own_sockets);
    g_free(runtime->path);
    g_free(runtime);
}

struct runtime *runtime_claim(const char *path, bool is_shared, bool is_private, struct error *err)
{
    struct runtime *runtime = g_new(struct runtime, 1);
    *runtime = (struct runtime){g_canonicalize_filename(path, NULL), -1, -1, -1, g_ptr_array_new()};
    if (open_directory(runtime, is_shared, err) && lock(runtime, is_private, err) &&
        make_pending_dir(runtime, err)) {
        keep_from_cleaners(runtime);
        return runtime;
    }
    destroy(runtime);
    return NULL;
}

void runtime_release(struct runtime *runtime)
{
    for (guint i = 0; i < runtime->own_sockets->len; i++)
        unlinkat(runtime->dir_fd, runtime->own_sockets->pdata[i], 0);
    destroy(runtime);
}

bool runtime_is_intact(const struct runtime *runtime)
{
    struct stat status;
    return fstat(runtime->lock_fd, &status) == 0 && status.st_nlink > 0 &&
           access(runtime->path, F_OK) == 0;
}

const char *runtime_path(const struct runtime *runtime)
{
    return runtime->path;
}

bool runtime_link_state(struct runtime *runtime, const char *state_dir, struct error *err)
{
    g_autofree char *link = g_build_filename(runtime->path, CONTROL_STATE_LINK, NULL);
    bool is_link = g_file_test(link, G_FILE_TEST_IS_SYMLINK);
    if (strcmp(link, state_dir) == 0)
        return true;
    if (!is_link && rmdir(link) != 0 && errno != ENOENT) {
        /* Earlier jobs' results are in it. */
        g_autofree char *aside = g_strdup_printf("%s.%" G_GINT64_FORMAT, link, g_get_real_time());
        if (rename(link, aside) != 0)
            return cannot(runtime, "move the old state aside", err);
    }
    unlink(link);
    return symlink(state_dir, link) == 0 || cannot(runtime, "link the state directory", err);
}

static int listen_anew(struct runtime *runtime, const char *name, struct error *err)
{
    struct sockaddr_un address;
    runtime_dir_address(runtime->path, runtime->dir_fd, name, &address);
    unlinkat(runtime->dir_fd, name, 0);
    g_ptr_array_add(runtime->own_sockets, (void *)name);
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    /* The directory's mode decides who may connect. */
    if (fd >= 0 && bind(fd, (const struct sockaddr *)&address, sizeof address) == 0 &&
        fchmodat(runtime->dir_fd, name, 0666, 0) == 0 && listen(fd, SOMAXCONN) == 0)
        return fd;
    cannot(runtime, "listen", err);
    if (fd >= 0)
        close(fd);
    return -1;
}

int runtime_listen(struct runtime *runtime, const char *name, struct error *err)
{
    g_autofree char *path = g_build_filename(runtime->path, name, NULL);
    const int handed_fd = supervisor_socket(path);
    return handed_fd >= 0 ? handed_fd : listen_anew(runtime, name, err);
}
