/* The bytes of control connections, between reports that give the daemon a job. */
#include <poll.h>
#include <unistd.h>

#include "daemon/control/control_connection.h"
#include "tests/fuzz/daemon/played.h"
#include "tests/fuzz/daemon/targets.h"

/* An order waits for processes that never answer, so a fuzzer moves on. */
#define PATIENCE_US (fuzz_is_thorough() ? 60 * G_USEC_PER_SEC : 10000)

static bool is_answered(struct daemon *daemon, int fd)
{
    char reply[65536];
    bool has_result = false;
    const int64_t deadline_us = g_get_monotonic_time() + PATIENCE_US;
    for (ssize_t size = -1; size && g_get_monotonic_time() < deadline_us;) {
        played_turn(daemon);
        poll(&(struct pollfd){fd, POLLIN, 0}, 1, 1);
        size = read(fd, reply, sizeof reply);
        has_result |= size > 9 && memcmp(reply, "{\"result\"", 9) == 0;
    }
    return has_result;
}

static bool converse(struct daemon *daemon, GBytes *requests)
{
    int ends[2];
    fuzz_require(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends) == 0, "connecting",
                 NULL);
    control_connection_open(daemon->control, ends[1],
                            &(struct ucred){getpid(), getuid(), getgid()});
    send(ends[0], g_bytes_get_data(requests, NULL), g_bytes_get_size(requests), 0);
    shutdown(ends[0], SHUT_WR);
    const bool has_result = is_answered(daemon, ends[0]);
    close(ends[0]);
    return has_result;
}

bool fuzz_control(struct input input)
{
    struct daemon *daemon = played_daemon(false);
    bool has_result = false;
    for (GBytes *message; (message = fuzz_next(&input)); g_bytes_unref(message))
        if (!played_report(daemon, message))
            has_result |= converse(daemon, message);
    return has_result;
}
