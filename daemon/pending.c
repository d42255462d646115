#include "daemon/pending.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include "daemon/intake.h"
#include "daemon/log.h"
#include "daemon/runtime.h"

#define REFUSED_SUFFIX ".refused"

struct pending {
    struct daemon *daemon;
    char *dir;
    int inotify_fd;
    struct event *changed;
};

/* Anyone may write here, so the sender is the file's owner, and a link is nobody's. */
static GBytes *read_report(const char *path, uid_t *owner)
{
    struct stat status;
    GBytes *bytes = NULL;
    int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return NULL;
    if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && status.st_nlink == 1 &&
        status.st_size <= WIRE_MESSAGE_MAX) {
        void *data = g_malloc((size_t)status.st_size);
        ssize_t size = read(fd, data, (size_t)status.st_size);
        bytes = g_bytes_new_take(data, (size_t)MAX(size, 0));
        *owner = status.st_uid;
    }
    close(fd);
    return bytes;
}

static void collect_file(struct pending *pending, const char *name)
{
    g_autofree char *path = g_build_filename(pending->dir, name, NULL);
    struct sender sender = {.is_file = true};
    struct intake intake = {INTAKE_REFUSED, .error.message = "it is not a whole, plain report"};
    g_autoptr(GBytes) bytes = read_report(path, &sender.uid);
    if (bytes)
        intake_report(pending->daemon, sender, g_bytes_get_data(bytes, NULL),
                      g_bytes_get_size(bytes), &intake);
    if (intake.verdict == INTAKE_TAKEN) {
        g_ptr_array_add(intake.live->files, g_steal_pointer(&path));
        live_job_store(intake.live, NULL, NULL);
        return;
    }
    g_autofree char *aside = g_strconcat(path, REFUSED_SUFFIX, NULL);
    if (rename(path, aside) == 0)
        log_about(sender.uid, "cannot use %s: %s", aside, intake.error.message);
}

void pending_collect(struct pending *pending)
{
    g_autoptr(GDir) listing = g_dir_open(pending->dir, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));)
        if (g_str_has_suffix(name, WIRE_PENDING_SUFFIX))
            collect_file(pending, name);
}

static void on_change(evutil_socket_t fd, short events G_GNUC_UNUSED, void *pending)
{
    char unread[4096];
    while (read(fd, unread, sizeof unread) > 0)
        continue;
    pending_collect(pending);
}

struct pending *pending_create(struct daemon *daemon)
{
    struct pending *pending = g_new0(struct pending, 1);
    pending->daemon = daemon;
    pending->dir = g_build_filename(runtime_path(daemon->runtime), WIRE_PENDING_DIR, NULL);
    /* Without inotify, files are still read at the start and whenever a process dies. */
    pending->inotify_fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    if (pending->inotify_fd >= 0) {
        inotify_add_watch(pending->inotify_fd, pending->dir, IN_MOVED_TO);
        pending->changed =
            event_new(daemon->base, pending->inotify_fd, EV_READ | EV_PERSIST, on_change, pending);
        event_add(pending->changed, NULL);
    }
    return pending;
}

void pending_destroy(struct pending *pending)
{
    if (!pending)
        return;
    if (pending->changed) {
        event_free(pending->changed);
        close(pending->inotify_fd);
    }
    g_free(pending->dir);
    g_free(pending);
}
