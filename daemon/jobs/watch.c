#include "daemon/jobs/watch.h"

#include <glib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "daemon/base/state.h"
#include "daemon/sockets/gathering.h"
#include "lib/wire/procfs.h"

#define GRACE_MS 100
#define POLL_MS 250 /* without a pidfd: before Linux 5.3, or out of descriptors */

#ifndef SYS_pidfd_open
#define SYS_pidfd_open 434
#endif

struct watch {
    pid_t pid;
    uint64_t birth;
    bool is_dead;
    int pidfd;
    struct event *readable;
    struct event *timer;
    void (*on_death)(void *context);
    void *context;
};

static void begin_grace(evutil_socket_t fd G_GNUC_UNUSED, short events G_GNUC_UNUSED, void *data)
{
    struct watch *watch = data;
    watch->is_dead = true;
    gathering_hurry();
    timer_start(watch->timer, GRACE_MS);
}

static void on_timer(evutil_socket_t fd, short events, void *data)
{
    struct watch *watch = data;
    if (watch->is_dead)
        watch->on_death(watch->context);
    else if (procfs_alive(watch->pid, watch->birth))
        timer_start(watch->timer, POLL_MS);
    else
        begin_grace(fd, events, watch);
}

struct watch *watch_create(struct event_base *base, pid_t pid, uint64_t birth,
                           void (*on_death)(void *context), void *context)
{
    struct watch *watch = g_new(struct watch, 1);
    *watch = (struct watch){.pid = pid, .birth = birth, .on_death = on_death, .context = context};
    watch->timer = evtimer_new(base, on_timer, watch);
    watch->pidfd = (int)syscall(SYS_pidfd_open, pid, 0);
    /* Checked after the open, so that the pidfd cannot be a later owner's of this pid. */
    if (!procfs_alive(pid, birth)) {
        begin_grace(-1, 0, watch);
    } else if (watch->pidfd >= 0) {
        watch->readable = event_new(base, watch->pidfd, EV_READ, begin_grace, watch);
        event_add(watch->readable, NULL);
    } else {
        timer_start(watch->timer, POLL_MS);
    }
    return watch;
}

bool watch_is_alive(const struct watch *watch)
{
    return watch && !watch->is_dead;
}

void watch_destroy(struct watch *watch)
{
    if (!watch)
        return;
    if (watch->readable)
        event_free(watch->readable);
    if (watch->pidfd >= 0)
        close(watch->pidfd);
    event_free(watch->timer);
    g_free(watch);
}
