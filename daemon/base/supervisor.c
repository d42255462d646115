#include "daemon/base/supervisor.h"

#include <glib.h>
#include <stdbool.h>

#ifdef HAVE_SYSTEMD
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <systemd/sd-daemon.h>

#define SIGNS_PER_PERIOD 4

/* By the file, since either path may lead through a link. */
static bool listens_at(int fd, const struct stat *wanted)
{
    struct stat own;
    struct sockaddr_un address = {0};
    socklen_t size = sizeof address - 1;
    return sd_is_socket_unix(fd, SOCK_STREAM, true, NULL, 0) > 0 &&
           getsockname(fd, (struct sockaddr *)&address, &size) == 0 &&
           stat(address.sun_path, &own) == 0 && own.st_dev == wanted->st_dev &&
           own.st_ino == wanted->st_ino;
}

int supervisor_socket(const char *path)
{
    struct stat wanted;
    const int count = stat(path, &wanted) == 0 ? sd_listen_fds(false) : 0;
    for (int fd = SD_LISTEN_FDS_START; fd < SD_LISTEN_FDS_START + count; fd++)
        if (listens_at(fd, &wanted) && evutil_make_socket_nonblocking(fd) == 0)
            return fd;
    return -1;
}

void supervisor_tell(const char *state)
{
    sd_notify(false, state);
}

static void show_life(evutil_socket_t fd G_GNUC_UNUSED, short events G_GNUC_UNUSED,
                      void *data G_GNUC_UNUSED)
{
    supervisor_tell("WATCHDOG=1");
}

struct event *supervisor_watchdog(struct event_base *base)
{
    uint64_t period_us;
    if (sd_watchdog_enabled(false, &period_us) <= 0)
        return NULL;
    const uint64_t pause_us = period_us / SIGNS_PER_PERIOD;
    struct event *timer = event_new(base, -1, EV_PERSIST, show_life, NULL);
    event_add(timer, &(struct timeval){(time_t)(pause_us / G_USEC_PER_SEC),
                                       (suseconds_t)(pause_us % G_USEC_PER_SEC)});
    return timer;
}
#else
int supervisor_socket(const char *path G_GNUC_UNUSED)
{
    return -1;
}

void supervisor_tell(const char *state G_GNUC_UNUSED)
{
}

struct event *supervisor_watchdog(struct event_base *base G_GNUC_UNUSED)
{
    return NULL;
}
#endif
