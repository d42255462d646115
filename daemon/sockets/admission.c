/* libzmq accepts without bound, has no hook to refuse, and aborts when accept fails with EMFILE. So
 * the daemon defines accept4 itself, which libzmq and libevent both call. */
#include "daemon/sockets/admission.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "daemon/sockets/gathering.h"
#include "daemon/sockets/toll.h"

#define DESCRIPTORS_MAX 65536
#define SPOOL_FILES_MAX 1024
#define BACK_OFF_US 10000

static atomic_int descriptor_limit = DESCRIPTORS_MAX;
static atomic_bool serves_all;
static atomic_int ingest_fd = -1;
static atomic_int trace_fd = -1;

void admission_init(bool is_system)
{
    struct rlimit limit;
    serves_all = is_system || geteuid() == 0;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0)
        return;
    limit.rlim_cur = limit.rlim_max < DESCRIPTORS_MAX ? limit.rlim_max : DESCRIPTORS_MAX;
    if (setrlimit(RLIMIT_NOFILE, &limit) == 0)
        descriptor_limit = (int)limit.rlim_cur;
}

void admission_set_ingest(int listener_fd)
{
    ingest_fd = listener_fd;
}

void admission_set_trace(int listener_fd)
{
    trace_fd = listener_fd;
}

unsigned admission_spool_files(void)
{
    const unsigned share = (unsigned)descriptor_limit / 16;
    return share < SPOOL_FILES_MAX ? share : SPOOL_FILES_MAX;
}

unsigned admission_user_connections(void)
{
    return (unsigned)descriptor_limit / 8;
}

bool admission_serves(uid_t uid)
{
    return serves_all || uid == geteuid() || uid == 0;
}

/* A peer on the network has no uid, and proves itself otherwise. */
static bool is_welcome(int fd)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    return serves_all || getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 ||
           peer.uid == (uid_t)-1 || admission_serves(peer.uid);
}

/* In eighths of all descriptors. Strangers can reach a network port, so it yields first. */
static int share_of(int listener_fd)
{
    int domain = AF_UNIX;
    socklen_t size = sizeof domain;
    getsockopt(listener_fd, SOL_SOCKET, SO_DOMAIN, &domain, &size);
    return listener_fd == trace_fd || domain != AF_UNIX ? 3 : listener_fd == ingest_fd ? 4 : 6;
}

/* The kernel hands out the lowest free number, so a high one means that all below it are in use. */
int accept4(int fd, __SOCKADDR_ARG addr, socklen_t *addr_len, int flags)
{
    int accepted = (int)syscall(SYS_accept4, fd, addr, addr_len, flags);
    if (accepted < 0 && errno == ENOTSOCK) { /* a lane's door */
        gathering_join();
        accepted = toll_take_over(fd);
        errno = EAGAIN;
        return accepted;
    }
    if (fd == ingest_fd && gettid() != getpid()) /* in libzmq's thread */
        gathering_join();
    if (accepted >= 0 && (accepted >= descriptor_limit / 8 * share_of(fd) || !is_welcome(accepted)))
        close(accepted);
    else if (accepted < 0 && errno != EAGAIN && errno != EINTR)
        usleep(BACK_OFF_US); /* the connection is still queued, and the listener would spin */
    else
        return accepted;
    errno = ECONNABORTED;
    return -1;
}
