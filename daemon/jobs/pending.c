#include "daemon/jobs/pending.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdalign.h>
#include <stdio.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include "daemon/base/log.h"
#include "daemon/base/runtime.h"
#include "daemon/jobs/intake.h"
#include "daemon/jobs/litter.h"
#include "daemon/sockets/admission.h"

#define REFUSED_SUFFIX ".refused"
#define SHARED_TURN_US 20000
#define TIDY_MS 1000

struct pending {
    struct daemon *daemon;
    char *dir;
    int inotify_fd;
    struct event *changed;
    GDir *listing;         /* that a system daemon has broken off, to go on at `next_turn` */
    struct litter *litter; /* of that listing */
    bool must_repeat;
    struct event *next_turn, *tidy;
};

static void try_later(struct pending *pending)
{
    if (!evtimer_pending(pending->tidy, NULL))
        timer_start(pending->tidy, TIDY_MS);
}

static bool is_shortage(int number)
{
    return number == EMFILE || number == ENFILE || number == ENOMEM;
}

/* Anyone may write here, so the sender is the file's owner, and a link is nobody's. */
static GBytes *read_report(const char *path, uid_t *owner, struct error *err)
{
    struct stat status;
    GBytes *bytes = NULL;
    int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    error_set(err, fd < 0 && is_shortage(errno) ? ERROR_FAILED : ERROR_INVALID,
              "it is not a whole, plain report");
    if (fd < 0)
        return NULL;
    if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && status.st_nlink == 1 &&
        status.st_size <= WIRE_MESSAGE_MAX && admission_serves(status.st_uid)) {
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
    struct intake intake = {.verdict = INTAKE_REFUSED};
    g_autoptr(GBytes) bytes = read_report(path, &sender.uid, &intake.error);
    if (bytes)
        intake_report(pending->daemon, sender, g_bytes_get_data(bytes, NULL),
                      g_bytes_get_size(bytes), &intake);
    if (intake.verdict == INTAKE_TAKEN) {
        g_ptr_array_add(intake.live->files, g_steal_pointer(&path));
        live_job_store(intake.live, NULL, NULL);
        return;
    }
    if (intake.error.code == ERROR_FAILED) { /* no descriptor, or a full disk */
        try_later(pending);
        return;
    }
    g_autofree char *aside = g_strconcat(path, REFUSED_SUFFIX, NULL);
    const bool is_kept = !pending->daemon->is_system;
    if ((is_kept ? rename(path, aside) : remove(path)) == 0)
        log_about(sender.uid, "cannot use %s: %s", is_kept ? aside : path, intake.error.message);
}

static void end_listing(struct pending *pending)
{
    g_clear_pointer(&pending->listing, g_dir_close);
    g_clear_pointer(&pending->litter, litter_destroy);
}

static void take_turn(evutil_socket_t fd G_GNUC_UNUSED, short events G_GNUC_UNUSED, void *data)
{
    struct pending *pending = data;
    const bool is_shared = pending->daemon->is_system;
    const int64_t end_us = g_get_monotonic_time() + SHARED_TURN_US;
    if (!pending->listing) {
        pending->listing = g_dir_open(pending->dir, 0, NULL);
        if (!pending->listing && g_file_test(pending->dir, G_FILE_TEST_IS_DIR))
            try_later(pending);
        pending->litter = is_shared && pending->listing ? litter_create(pending->dir) : NULL;
        pending->must_repeat = false;
    }
    for (const char *name; pending->listing && (name = g_dir_read_name(pending->listing));) {
        if (g_str_has_suffix(name, WIRE_PENDING_SUFFIX))
            collect_file(pending, name);
        if (pending->litter)
            litter_judge(pending->litter, name);
        if (is_shared && g_get_monotonic_time() > end_us) {
            timer_start(pending->next_turn, SHARED_TURN_US / 1000);
            return;
        }
    }
    end_listing(pending);
    if (pending->must_repeat)
        timer_start(pending->next_turn, SHARED_TURN_US / 1000);
}

void pending_collect(struct pending *pending)
{
    pending->must_repeat = true;
    if (!evtimer_pending(pending->next_turn, NULL))
        take_turn(-1, 0, pending);
}

void pending_collect_process(struct pending *pending, uint64_t id)
{
    g_autofree char *name = g_strdup_printf("%016" PRIx64 WIRE_PENDING_SUFFIX, id);
    if (pending && evtimer_pending(pending->next_turn, NULL))
        collect_file(pending, name);
}

static void tidy(evutil_socket_t fd G_GNUC_UNUSED, short events G_GNUC_UNUSED, void *pending)
{
    pending_collect(pending);
}

/* A report appears by a rename. Other changes can wait, and one batch is read at a time, so that
 * nobody holds up the loop by writing. */
static void on_change(evutil_socket_t fd, short events G_GNUC_UNUSED, void *data)
{
    struct pending *pending = data;
    alignas(struct inotify_event) char bytes[4096];
    const ssize_t size = read(fd, bytes, sizeof bytes);
    uint32_t mask = 0;
    for (const char *at = bytes; at - bytes < size;) {
        const struct inotify_event *event = (const void *)at;
        mask |= event->mask;
        at += sizeof *event + event->len;
    }
    if (mask & (IN_MOVED_TO | IN_Q_OVERFLOW))
        pending_collect(pending);
    else
        try_later(pending);
}

struct pending *pending_create(struct daemon *daemon)
{
    struct pending *pending = g_new0(struct pending, 1);
    pending->daemon = daemon;
    pending->dir = g_build_filename(runtime_path(daemon->runtime), WIRE_PENDING_DIR, NULL);
    pending->next_turn = evtimer_new(daemon->base, take_turn, pending);
    pending->tidy = evtimer_new(daemon->base, tidy, pending);
    /* Without inotify, files are still read at the start and whenever a process dies. */
    pending->inotify_fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    if (pending->inotify_fd >= 0) {
        inotify_add_watch(pending->inotify_fd, pending->dir,
                          IN_MOVED_TO | (daemon->is_system ? IN_CREATE | IN_MODIFY : 0));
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
    end_listing(pending);
    event_free(pending->next_turn);
    event_free(pending->tidy);
    g_free(pending->dir);
    g_free(pending);
}
