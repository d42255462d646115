#include "daemon/sockets/lanes.h"

#include <fcntl.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>
#include <zmq.h>

#include "daemon/base/shares.h"
#include "daemon/sockets/toll.h"

#define EVENTS_PER_LOOK 64
#define ACCEPTS_PER_LOOK 8
#define DISUSE_US (INT64_C(60) * G_USEC_PER_SEC)

struct lane {
    struct toll toll;
    void *socket;
    int socket_fd;
    int door_fd; /* by which connections go to libzmq */
    bool is_queued;
    int64_t used_us; /* when it last had a turn or a new connection */
};

struct lanes {
    int listener_fd;
    int epoll_fd;
    struct accounts *accounts;
    socket_maker make;
    void *context;
    GHashTable *by_uid;
    struct shares *queue; /* the lanes that may have a message */
    struct lane *current;
};

static bool watch(const struct lanes *lanes, int fd, struct lane *lane)
{
    struct epoll_event event = {.events = EPOLLIN, .data.ptr = lane};
    return epoll_ctl(lanes->epoll_fd, EPOLL_CTL_ADD, fd, &event) == 0;
}

static void close_lane(const struct lanes *lanes, struct lane *lane)
{
    epoll_ctl(lanes->epoll_fd, EPOLL_CTL_DEL, lane->socket_fd, NULL);
    zmq_close(lane->socket);
    close(lane->door_fd);
}

static gboolean close_if_disused(void *uid G_GNUC_UNUSED, void *data, void *lanes)
{
    struct lane *lane = data;
    if (lane->toll.connections || lane->is_queued ||
        g_get_monotonic_time() - lane->used_us < DISUSE_US)
        return FALSE;
    close_lane(lanes, lane);
    return TRUE;
}

static struct lane *open_lane(struct lanes *lanes, uid_t uid)
{
    int door[2];
    g_hash_table_foreach_remove(lanes->by_uid, close_if_disused, lanes);
    if (pipe2(door, O_NONBLOCK | O_CLOEXEC) != 0)
        return NULL;
    g_autofree struct lane *lane = g_new0(struct lane, 1);
    size_t size = sizeof lane->socket_fd;
    lane->toll.account = accounts_get(lanes->accounts, uid);
    lane->door_fd = door[1];
    if (!(lane->socket = lanes->make(lanes->context, door[0]))) {
        close(door[0]);
        close(door[1]);
        return NULL;
    }
    zmq_getsockopt(lane->socket, ZMQ_FD, &lane->socket_fd, &size);
    if (!watch(lanes, lane->socket_fd, lane)) {
        close_lane(lanes, lane);
        return NULL;
    }
    g_hash_table_insert(lanes->by_uid, GUINT_TO_POINTER(uid), lane);
    return g_steal_pointer(&lane);
}

static void enqueue(struct lanes *lanes, struct lane *lane)
{
    if (!lane->is_queued)
        shares_push(lanes->queue, lane->toll.account->uid, lane);
    lane->is_queued = true;
}

static bool admit(struct lanes *lanes, int fd)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0)
        return false;
    struct lane *lane = g_hash_table_lookup(lanes->by_uid, GUINT_TO_POINTER(peer.uid));
    if (!lane && !(lane = open_lane(lanes, peer.uid)))
        return false;
    lane->used_us = g_get_monotonic_time();
    enqueue(lanes, lane); /* ZMQ_FD tells nothing until the socket has been found empty */
    return toll_hand_over(&lane->toll, lane->door_fd, fd);
}

static void accept_some(struct lanes *lanes)
{
    for (int i = 0; i < ACCEPTS_PER_LOOK; i++) {
        const int fd = accept4(lanes->listener_fd, NULL, NULL, SOCK_CLOEXEC);
        if (fd < 0)
            return;
        if (!admit(lanes, fd))
            close(fd);
    }
}

static void look_around(struct lanes *lanes)
{
    struct epoll_event events[EVENTS_PER_LOOK];
    bool has_callers = false;
    const int count = epoll_wait(lanes->epoll_fd, events, EVENTS_PER_LOOK, 0);
    for (int i = 0; i < count; i++) {
        if (events[i].data.ptr)
            enqueue(lanes, events[i].data.ptr);
        else
            has_callers = true;
    }
    if (has_callers)
        accept_some(lanes);
}

void *lanes_begin_turn(struct lanes *lanes)
{
    uid_t uid;
    if (lanes->current)
        return NULL;
    look_around(lanes);
    struct lane *lane = lanes->current = shares_pop(lanes->queue, &uid);
    if (!lane)
        return NULL;
    lane->used_us = g_get_monotonic_time();
    return lane->socket;
}

void lanes_end_turn(struct lanes *lanes, int64_t size)
{
    struct lane *lane = g_steal_pointer(&lanes->current);
    if (!lane)
        return;
    shares_charge(lanes->queue, lane->toll.account->uid, g_get_monotonic_time() - lane->used_us);
    lane->is_queued = false;
    if (size < 0) {
        lane->toll.waiting_bytes = 0; /* libzmq may drop what a closed connection has left */
        return;
    }
    lane->toll.waiting_bytes -= size;
    enqueue(lanes, lane);
}

void *lanes_socket(struct lanes *lanes, uid_t uid)
{
    struct lane *lane = g_hash_table_lookup(lanes->by_uid, GUINT_TO_POINTER(uid));
    if (lane)
        enqueue(lanes, lane); /* for the edge that a send can swallow */
    return lane ? lane->socket : NULL;
}

int lanes_ready_fd(const struct lanes *lanes)
{
    return lanes->epoll_fd;
}

struct lanes *lanes_create(int listener_fd, struct accounts *accounts, socket_maker make,
                           void *context)
{
    struct lanes lanes = {.listener_fd = listener_fd,
                          .epoll_fd = epoll_create1(EPOLL_CLOEXEC),
                          .accounts = accounts,
                          .make = make,
                          .context = context};
    if (lanes.epoll_fd < 0 || !watch(&lanes, listener_fd, NULL))
        return NULL;
    lanes.by_uid = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    lanes.queue = shares_create(1);
    return g_memdup2(&lanes, sizeof lanes);
}

void lanes_close(struct lanes *lanes)
{
    GHashTableIter at;
    g_hash_table_iter_init(&at, lanes->by_uid);
    for (void *lane; g_hash_table_iter_next(&at, NULL, &lane);)
        close_lane(lanes, lane);
    close(lanes->listener_fd);
    close(lanes->epoll_fd);
}

void lanes_destroy(struct lanes *lanes)
{
    g_hash_table_unref(lanes->by_uid);
    shares_destroy(lanes->queue);
    g_free(lanes);
}
