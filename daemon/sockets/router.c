#include "daemon/sockets/router.h"

#include <errno.h>

#include "daemon/base/zmq_parts.h"
#include "daemon/sockets/lanes.h"
#include "lib/base/heap_writer.h"

#define QUEUED_REPLIES 32
#define HANDSHAKE_MS 5000
#define LINGER_MS 200
#define USERS_MAX 4096 /* with connections at one time */
#define USER_SIZE sizeof(uid_t)

static bool set_option(void *socket, int option, int value)
{
    return zmq_setsockopt(socket, option, &value, sizeof value) == 0;
}

/* The daemon makes the listening socket itself, so the address only selects the transport. */
static void *make_socket(void *data, int listener_fd)
{
    const struct router *router = data;
    const int64_t size_max = WIRE_MESSAGE_MAX;
    void *socket = zmq_socket(router->context, ZMQ_ROUTER);
    if (socket && zmq_setsockopt(socket, ZMQ_MAXMSGSIZE, &size_max, sizeof size_max) == 0 &&
        set_option(socket, ZMQ_RCVHWM, router->queued) &&
        set_option(socket, ZMQ_SNDHWM, QUEUED_REPLIES) &&
        set_option(socket, ZMQ_HANDSHAKE_IVL, HANDSHAKE_MS) &&
        set_option(socket, ZMQ_ROUTER_MANDATORY, 1) && set_option(socket, ZMQ_LINGER, LINGER_MS) &&
        set_option(socket, ZMQ_USE_FD, listener_fd) && zmq_bind(socket, "ipc://@perfd-unused") == 0)
        return socket;
    if (socket)
        zmq_close(socket);
    return NULL;
}

static bool open_for_all(struct router *router, int listener_fd)
{
    size_t size = sizeof router->ready_fd;
    router->socket = make_socket(router, listener_fd);
    return router->socket && zmq_getsockopt(router->socket, ZMQ_FD, &router->ready_fd, &size) == 0;
}

static bool open_for_each(struct router *router, int listener_fd, struct accounts *accounts)
{
    zmq_ctx_set(router->context, ZMQ_MAX_SOCKETS, USERS_MAX);
    router->lanes = lanes_create(listener_fd, accounts, make_socket, router);
    router->ready_fd = router->lanes ? lanes_ready_fd(router->lanes) : -1;
    return router->lanes != NULL;
}

bool router_open(struct router *router, int listener_fd, int queued, struct accounts *accounts,
                 struct error *err)
{
    router->queued = queued;
    router->context = zmq_ctx_new();
    return (router->context && (accounts ? open_for_each(router, listener_fd, accounts)
                                         : open_for_all(router, listener_fd))) ||
           error_set(err, ERROR_FAILED, "cannot set up ZeroMQ: %s", zmq_strerror(errno));
}

void router_close(struct router *router)
{
    if (router->socket)
        zmq_close(router->socket);
    if (router->lanes)
        lanes_close(router->lanes);
    parts_end_context(router->context);
    g_clear_pointer(&router->lanes, lanes_destroy);
}

/* libzmq appends SO_PEERCRED, taken at connect, to the peer's address: "...:uid:gid:pid". */
static bool identify(zmq_msg_t *message, struct sender *sender)
{
    const char *address = zmq_msg_gets(message, "Peer-Address");
    const char *end = address ? strchr(address, '\0') : NULL;
    unsigned long long numbers[3];
    for (int i = G_N_ELEMENTS(numbers); i-- > 0;) {
        const char *colon = address ? memrchr(address, ':', (size_t)(end - address)) : NULL;
        char *after;
        if (!colon || !g_ascii_isdigit(colon[1]) ||
            (numbers[i] = strtoull(colon + 1, &after, 10)) > UINT32_MAX || after != end)
            return false;
        end = colon;
    }
    *sender = (struct sender){.uid = (uid_t)numbers[0], .pid = (pid_t)numbers[2]};
    return sender->pid >= 0;
}

/* All parts of a message arrive together. */
static enum receipt receive(void *socket, struct delivery *delivery)
{
    struct route *route = &delivery->route;
    const size_t room = sizeof route->bytes - USER_SIZE;
    const int id_size = part_receive(socket, route->bytes + USER_SIZE, room);
    if (id_size < 0)
        return RECEIVED_NOTHING;
    route->size = USER_SIZE + MIN((size_t)id_size, room);

    unsigned parts = 0;
    while (part_receive_message(socket, &delivery->message) >= 0 && ++parts &&
           zmq_msg_more(&delivery->message))
        continue;
    if (!identify(&delivery->message, &delivery->sender))
        return RECEIVED_STRAY;
    memcpy(route->bytes, &delivery->sender.uid, USER_SIZE);
    return parts == 1 ? RECEIVED_MESSAGE : RECEIVED_PARTS;
}

enum receipt router_receive(struct router *router, struct delivery *delivery)
{
    zmq_msg_init(&delivery->message);
    if (!router->lanes)
        return receive(router->socket, delivery);
    for (void *socket; (socket = lanes_begin_turn(router->lanes));) {
        const enum receipt receipt = receive(socket, delivery);
        if (receipt != RECEIVED_NOTHING)
            return receipt;
        lanes_end_turn(router->lanes, -1);
    }
    return RECEIVED_NOTHING;
}

void router_finish(struct router *router, struct delivery *delivery)
{
    if (router->lanes)
        lanes_end_turn(router->lanes, (int64_t)zmq_msg_size(&delivery->message));
    zmq_msg_close(&delivery->message);
}

static void release(void *data G_GNUC_UNUSED, void *bytes)
{
    g_bytes_unref(bytes);
}

bool router_send(struct router *router, GBytes *route, GBytes *message)
{
    uid_t uid;
    size_t route_size;
    const uint8_t *address = g_bytes_get_data(route, &route_size);
    memcpy(&uid, address, USER_SIZE);
    void *socket = router->lanes ? lanes_socket(router->lanes, uid) : router->socket;
    zmq_msg_t part;
    if (!socket || zmq_msg_init_data(&part, (void *)g_bytes_get_data(message, NULL),
                                     g_bytes_get_size(message), release, message) != 0)
        return false;
    g_bytes_ref(message);
    bool is_sent = part_send(socket, address + USER_SIZE, route_size - USER_SIZE, true) >= 0 &&
                   part_send_message(socket, &part) >= 0;
    zmq_msg_close(&part);
    return is_sent;
}

void router_reply(struct router *router, const struct route *to, enum wire_message type,
                  uint64_t sequence, bool stored, const char *text)
{
    struct wire_writer writer = heap_writer();
    wire_put_preamble(&writer, type);
    size_t record = wire_record_begin(&writer, WIRE_REPLY);
    wire_put_uint(&writer, sequence);
    wire_put_uint(&writer, stored);
    wire_put_string(&writer, text);
    wire_record_end(&writer, record);
    g_autoptr(GBytes) route = g_bytes_new_static(to->bytes, to->size);
    g_autoptr(GBytes) message = heap_writer_finish(&writer);
    router_send(router, route, message);
}

char *router_refusal(struct sender sender, const struct error *why)
{
    const char *what = why->code == ERROR_INVALID ? "malformed" : "refused";
    return g_strdup_printf("%s message from pid %d: %s", what, (int)sender.pid, why->message);
}
