#include "daemon/jobs/ingest.h"

#include "daemon/base/log.h"
#include "daemon/base/runtime.h"
#include "daemon/jobs/intake.h"
#include "daemon/jobs/orders.h"
#include "daemon/jobs/quotas.h"
#include "daemon/sockets/admission.h"
#include "daemon/sockets/gathering.h"
#include "daemon/sockets/router.h"

#define MESSAGES_PER_TURN 512
#define SHARED_TURN_US 10000 /* on a system daemon, where others wait for the loop */
#define QUEUED_PER_CLIENT 8

struct ingest {
    struct daemon *daemon;
    struct router router;
    struct event *readable;
    struct event *next_turn; /* a timer, since an event that reactivates itself starves the rest */
    bool is_stopped;
    bool is_behind; /* a turn has run out of time, and nothing is read until the next */
    struct ingest_counts counts;
    GHashTable *last_rejections; /* by uid */
};

/* Whom to answer, and about which report. */
struct return_address {
    struct ingest *ingest;
    uint64_t sequence;
    struct route route;
};

static void prepare_to_send(struct ingest *ingest)
{
    gathering_hurry();
    timer_start(ingest->next_turn, 0); /* for the edge that a send can swallow */
}

bool ingest_send(struct ingest *ingest, GBytes *route, GBytes *message)
{
    prepare_to_send(ingest);
    return router_send(&ingest->router, route, message);
}

static void reply(const struct return_address *to, enum wire_message type, bool stored,
                  const char *text)
{
    prepare_to_send(to->ingest);
    router_reply(&to->ingest->router, &to->route, type, to->sequence, stored, text);
}

static void acknowledge(void *context, bool stored)
{
    g_autofree struct return_address *to = context;
    reply(to, WIRE_ACK, stored, "");
}

void ingest_count_rejection(struct ingest *ingest, uid_t uid, const char *why)
{
    ingest->counts.rejected++;
    g_hash_table_insert(ingest->last_rejections, GUINT_TO_POINTER(uid), g_strdup(why));
    log_about(uid, "uid %u: %s", uid, why);
}

static void refuse(const struct return_address *to, struct sender sender, const struct error *why)
{
    g_autofree char *text = router_refusal(sender, why);
    ingest_count_rejection(to->ingest, sender.uid, text);
    reply(to, WIRE_ERROR, false, text);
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
        orders_follow_report(intake.source, to->route.bytes, to->route.size, intake.is_full);
        if (intake.wants_ack)
            live_job_store(intake.live, acknowledge, g_memdup2(to, sizeof *to));
    }
}

/* False when nothing is waiting. */
static bool receive_one(struct ingest *ingest)
{
    struct delivery delivery = {0};
    const enum receipt receipt = router_receive(&ingest->router, &delivery);
    struct return_address to = {.ingest = ingest, .route = delivery.route};
    if (receipt == RECEIVED_STRAY && delivery.route.size)
        log_line("dropped a message whose sender the kernel does not name");
    else if (receipt == RECEIVED_PARTS)
        refuse(&to, delivery.sender, &(struct error){ERROR_INVALID, ROUTER_PARTS_FAULT});
    else if (receipt == RECEIVED_MESSAGE)
        handle(&to, delivery.sender, &delivery.message);
    router_finish(&ingest->router, &delivery);
    return receipt != RECEIVED_NOTHING;
}

static void read_waiting(struct ingest *ingest)
{
    const int64_t end_us = g_get_monotonic_time() + SHARED_TURN_US;
    for (int i = 0; i < MESSAGES_PER_TURN && !ingest->is_behind; i++) {
        if (ingest->is_stopped || !receive_one(ingest))
            return;
        ingest->is_behind = ingest->daemon->is_system && g_get_monotonic_time() > end_us;
    }
    timer_start(ingest->next_turn, 0);
}

void ingest_drain(struct ingest *ingest)
{
    if (gathering_hurry())
        g_usleep(GATHERING_MS * 1000UL);
    read_waiting(ingest);
}

static void on_turn(evutil_socket_t fd G_GNUC_UNUSED, short events G_GNUC_UNUSED, void *data)
{
    struct ingest *ingest = data;
    if (!ingest->is_stopped)
        event_add(ingest->readable, NULL);
    ingest->is_behind = false;
    read_waiting(ingest);
}

static void on_readable(evutil_socket_t fd, short events, void *data)
{
    struct ingest *ingest = data;
    if (!gathering_is_due()) {
        on_turn(fd, events, ingest);
        return;
    }
    event_del(ingest->readable);
    timer_start(ingest->next_turn, GATHERING_MS);
}

struct ingest *ingest_create(struct daemon *daemon, struct error *err)
{
    int listener_fd = runtime_listen(daemon->runtime, WIRE_INGEST_SOCKET, err);
    if (listener_fd < 0)
        return NULL;
    admission_set_ingest(listener_fd);
    struct ingest *ingest = g_new0(struct ingest, 1);
    ingest->daemon = daemon;
    ingest->last_rejections = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    if (!router_open(&ingest->router, listener_fd, QUEUED_PER_CLIENT, quotas_accounts(daemon),
                     err)) {
        ingest_destroy(ingest);
        return NULL;
    }
    ingest->readable =
        event_new(daemon->base, ingest->router.ready_fd, EV_READ | EV_PERSIST, on_readable, ingest);
    ingest->next_turn = evtimer_new(daemon->base, on_turn, ingest);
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
    router_close(&ingest->router);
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
