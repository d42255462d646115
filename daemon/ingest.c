#include "daemon/ingest.h"

#include <errno.h>
#include <stdio.h>
#include <zmq.h>

#include "daemon/admission.h"
#include "daemon/intake.h"
#include "daemon/log.h"
#include "daemon/orders.h"
#include "daemon/runtime.h"
#include "lib/base/heap_writer.h"

#define MESSAGES_PER_TURN 512
#define QUEUED_PER_CLIENT 8
#define HANDSHAKE_MS 5000
#define LINGER_MS 200

struct ingest {
    struct daemon *daemon;
    void *context;
    void *socket;
    struct event *readable;
    struct event *next_turn; /* a timer, since an event that reactivates itself starves the rest */
    bool is_stopped;
    struct ingest_counts counts;
    GHashTable *last_rejections; /* by uid */
};

/* Whom to answer, and about which report. */
struct return_address {
    struct ingest *ingest;
    uint64_t sequence;
    size_t route_size;
    uint8_t route[256];
};

static void release(void *data G_GNUC_UNUSED, void *bytes)
{
    g_bytes_unref(bytes);
}

bool ingest_send(struct ingest *ingest, GBytes *route, GBytes *message)
{
    zmq_msg_t part;
    if (zmq_msg_init_data(&part, (void *)g_bytes_get_data(message, NULL), g_bytes_get_size(message),
                          release, message) != 0)
        return false;
    g_bytes_ref(message);
    bool is_sent = zmq_send(ingest->socket, g_bytes_get_data(route, NULL), g_bytes_get_size(route),
                            ZMQ_SNDMORE | ZMQ_DONTWAIT) >= 0 &&
                   zmq_msg_send(&part, ingest->socket, ZMQ_DONTWAIT) >= 0;
    zmq_msg_close(&part);
    /* ZMQ_FD fires on edges only, and a send can swallow one. */
    timer_start(ingest->next_turn, 0);
    return is_sent;
}

static void reply(const struct return_address *to, enum wire_message type, bool stored,
                  const char *text)
{
    struct wire_writer writer = heap_writer();
    wire_put_preamble(&writer, type);
    size_t record = wire_record_begin(&writer, WIRE_REPLY);
    wire_put_uint(&writer, to->sequence);
    wire_put_uint(&writer, stored);
    wire_put_string(&writer, text);
    wire_record_end(&writer, record);
    g_autoptr(GBytes) route = g_bytes_new_static(to->route, to->route_size);
    g_autoptr(GBytes) message = heap_writer_finish(&writer);
    ingest_send(to->ingest, route, message);
}

static void acknowledge(void *context, bool stored)
{
    g_autofree struct return_address *to = context;
    reply(to, WIRE_ACK, stored, "");
}

static void refuse(const struct return_address *to, struct sender sender, const struct error *why)
{
    const char *what = why->code == ERROR_INVALID ? "malformed" : "refused";
    char *text = g_strdup_printf("%s message from pid %d: %s", what, (int)sender.pid, why->message);
    to->ingest->counts.rejected++;
    g_hash_table_insert(to->ingest->last_rejections, GUINT_TO_POINTER(sender.uid), text);
    log_line("uid %u: %s", sender.uid, text);
    reply(to, WIRE_ERROR, false, text);
}

/* libzmq appends SO_PEERCRED, taken at connect, to the peer's address: "...:uid:gid:pid". */
static bool identify(zmq_msg_t *message, struct sender *sender)
{
    const char *address = zmq_msg_gets(message, "Peer-Address");
    g_auto(GStrv) parts = g_strsplit(address ? address : "", ":", -1);
    guint count = g_strv_length(parts);
    guint64 uid, pid;
    if (count < 4 || !g_ascii_string_to_unsigned(parts[count - 3], 10, 0, UINT32_MAX, &uid, NULL) ||
        !g_ascii_string_to_unsigned(parts[count - 1], 10, 0, INT32_MAX, &pid, NULL))
        return false;
    *sender = (struct sender){.uid = (uid_t)uid, .pid = (pid_t)pid};
    return true;
}

static void handle(struct return_address *to, struct sender sender, zmq_msg_t *message)
{
    struct ingest *ingest = to->ingest;
    struct intake intake;
    intake_report(ingest->daemon, sender, zmq_msg_data(message), zmq_msg_size(message), &intake);
    to->sequence = intake.sequence;
    if (intake.verdict == INTAKE_REFUSED) {
        refuse(to, sender, &intake.error);
    } else if (intake.verdict == INTAKE_NEEDS_FULL) {
        reply(to, WIRE_RESEND, false, "");
    } else {
        ingest->counts.reports++;
        ingest->counts.bytes += zmq_msg_size(message);
        orders_follow_report(intake.source, to->route, to->route_size, intake.is_full);
        if (intake.wants_ack)
            live_job_store(intake.live, acknowledge, g_memdup2(to, sizeof *to));
    }
}

/* False when nothing is waiting. All parts of a message arrive together. */
static bool receive_one(struct ingest *ingest)
{
    struct return_address to = {.ingest = ingest};
    int route_size = zmq_recv(ingest->socket, to.route, sizeof to.route, ZMQ_DONTWAIT);
    if (route_size < 0)
        return errno == EINTR;
    to.route_size = MIN((size_t)route_size, sizeof to.route);

    zmq_msg_t message;
    struct sender sender;
    unsigned parts = 0;
    zmq_msg_init(&message);
    while (zmq_msg_recv(&message, ingest->socket, ZMQ_DONTWAIT) >= 0 && ++parts &&
           zmq_msg_more(&message))
        continue;
    if (!identify(&message, &sender))
        log_line("dropped a message whose sender the kernel does not name");
    else if (parts != 1)
        refuse(&to, sender, &(struct error){ERROR_INVALID, "a message must have one part"});
    else
        handle(&to, sender, &message);
    zmq_msg_close(&message);
    return true;
}

void ingest_drain(struct ingest *ingest)
{
    for (int i = 0; i < MESSAGES_PER_TURN; i++)
        if (ingest->is_stopped || !receive_one(ingest))
            return;
    timer_start(ingest->next_turn, 0);
}

static void on_readable(evutil_socket_t fd G_GNUC_UNUSED, short events G_GNUC_UNUSED, void *ingest)
{
    ingest_drain(ingest);
}

static bool set_option(void *socket, int option, int value)
{
    return zmq_setsockopt(socket, option, &value, sizeof value) == 0;
}

/* The daemon makes the listening socket itself, so the address only selects the transport. */
static bool open_socket(struct ingest *ingest, int listener_fd, int *ready_fd)
{
    const int64_t size_max = WIRE_MESSAGE_MAX;
    size_t size = sizeof *ready_fd;
    ingest->context = zmq_ctx_new();
    void *socket = ingest->socket =
        ingest->context ? zmq_socket(ingest->context, ZMQ_ROUTER) : NULL;
    return socket && zmq_setsockopt(socket, ZMQ_MAXMSGSIZE, &size_max, sizeof size_max) == 0 &&
           set_option(socket, ZMQ_RCVHWM, QUEUED_PER_CLIENT) &&
           set_option(socket, ZMQ_SNDHWM, 4 * QUEUED_PER_CLIENT) &&
           set_option(socket, ZMQ_HANDSHAKE_IVL, HANDSHAKE_MS) &&
           set_option(socket, ZMQ_ROUTER_MANDATORY, 1) &&
           set_option(socket, ZMQ_LINGER, LINGER_MS) &&
           set_option(socket, ZMQ_USE_FD, listener_fd) &&
           zmq_bind(socket, "ipc://@perfd-unused") == 0 &&
           zmq_getsockopt(socket, ZMQ_FD, ready_fd, &size) == 0;
}

struct ingest *ingest_create(struct daemon *daemon, struct error *err)
{
    int ready_fd, listener_fd = runtime_listen(daemon->runtime, WIRE_INGEST_SOCKET, err);
    if (listener_fd < 0)
        return NULL;
    admission_set_ingest(listener_fd);
    struct ingest *ingest = g_new0(struct ingest, 1);
    ingest->daemon = daemon;
    ingest->last_rejections = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    if (!open_socket(ingest, listener_fd, &ready_fd)) {
        error_set(err, ERROR_FAILED, "cannot set up ZeroMQ: %s", zmq_strerror(errno));
        ingest_destroy(ingest);
        return NULL;
    }
    ingest->readable = event_new(daemon->base, ready_fd, EV_READ | EV_PERSIST, on_readable, ingest);
    ingest->next_turn = evtimer_new(daemon->base, on_readable, ingest);
    event_add(ingest->readable, NULL);
    timer_start(ingest->next_turn, 0);
    return ingest;
}

void ingest_stop(struct ingest *ingest)
{
    ingest->is_stopped = true;
    event_del(ingest->readable);
}

void ingest_destroy(struct ingest *ingest)
{
    if (!ingest)
        return;
    if (ingest->readable) {
        event_free(ingest->readable);
        event_free(ingest->next_turn);
    }
    if (ingest->socket)
        zmq_close(ingest->socket);
    if (ingest->context)
        zmq_ctx_term(ingest->context);
    g_hash_table_unref(ingest->last_rejections);
    g_free(ingest);
}

struct ingest_counts ingest_counts(const struct ingest *ingest)
{
    return ingest->counts;
}

const char *ingest_last_rejection(const struct ingest *ingest, uid_t uid)
{
    return g_hash_table_lookup(ingest->last_rejections, GUINT_TO_POINTER(uid));
}
