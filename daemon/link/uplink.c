#include "daemon/link/uplink.h"

#include "daemon/base/log.h"
#include "daemon/base/zmq_parts.h"
#include "daemon/link/tcp.h"

#define PAUSE_MIN_MS 50
#define PAUSE_MAX_MS 1000
#define EVENTS                                                                                     \
    (ZMQ_EVENT_CONNECTED | ZMQ_EVENT_CLOSED | ZMQ_EVENT_DISCONNECTED |                             \
     ZMQ_EVENT_HANDSHAKE_SUCCEEDED | ZMQ_EVENT_HANDSHAKE_FAILED_AUTH)

/* One socket, which never reconnects, so that no frame is lost in the middle of a connection. */
struct attempt {
    struct uplink *uplink;
    const char *address;
    struct plug plug, monitor;
    struct peer *peer;
    int seen; /* events */
};

struct uplink {
    struct daemon *daemon;
    void *zmq;
    struct uplink_plan plan;
    char *name, *wrong_key, *wrong_parent_key;
    GPtrArray *attempts;
    struct attempt *chosen; /* the first to get through */
    struct event *reap, *timer;
    int64_t timer_us;
    int pause_ms;
    int furthest; /* the events of the attempt of this round that got furthest */
    char *cause;  /* of its failure */
    char *trouble;
};

static bool receive_one(void *context)
{
    struct attempt *attempt = context;
    zmq_msg_t message;
    zmq_msg_init(&message);
    const bool has_one = part_receive_message(attempt->plug.socket, &message) >= 0;
    if (has_one)
        peer_receive(attempt->peer, zmq_msg_data(&message), zmq_msg_size(&message));
    zmq_msg_close(&message);
    return has_one;
}

/* A server that cannot read the first message just hangs up. */
static const char *cause_of_end(const struct attempt *attempt)
{
    if (attempt->seen & ZMQ_EVENT_HANDSHAKE_SUCCEEDED)
        return "the connection was closed";
    if (attempt->seen & ZMQ_EVENT_HANDSHAKE_FAILED_AUTH)
        return attempt->uplink->wrong_key;
    return attempt->seen & ZMQ_EVENT_CONNECTED ? attempt->uplink->wrong_parent_key
                                               : "nothing listens there, or no route leads there";
}

static bool watch_one(void *context)
{
    struct attempt *attempt = context;
    const int event = plug_next_event(&attempt->monitor);
    attempt->seen |= event;
    if (event == ZMQ_EVENT_HANDSHAKE_SUCCEEDED && !attempt->uplink->chosen) {
        attempt->uplink->chosen = attempt;
        peer_greet(attempt->peer, LINK_HELLO);
    } else if (event && event != ZMQ_EVENT_CONNECTED) {
        plug_drain(&attempt->plug); /* it may have said why */
        peer_lose(attempt->peer, cause_of_end(attempt));
    }
    return event != 0;
}

static bool set_key(struct attempt *attempt, int option, const struct key *key)
{
    return zmq_setsockopt(attempt->plug.socket, option, key->bytes, KEY_BYTES) == 0;
}

static bool connect_to(struct attempt *attempt)
{
    struct uplink *uplink = attempt->uplink;
    struct plug *plug = &attempt->plug;
    g_autofree char *endpoint = g_strconcat("tcp://", attempt->address, NULL);
    return plug_open(plug, uplink->daemon->base, uplink->zmq, ZMQ_DEALER, receive_one, attempt) &&
           tcp_set_limits(plug) && plug_set(plug, ZMQ_RECONNECT_IVL, -1) &&
           plug_set(plug, ZMQ_IPV6, attempt->address[0] == '[') &&
           set_key(attempt, ZMQ_CURVE_SERVERKEY, &uplink->plan.parent_key) &&
           set_key(attempt, ZMQ_CURVE_PUBLICKEY, &uplink->plan.keys.public) &&
           set_key(attempt, ZMQ_CURVE_SECRETKEY, &uplink->plan.keys.secret) &&
           plug_watch(&attempt->monitor, plug, uplink->zmq, EVENTS, watch_one) &&
           zmq_connect(plug->socket, endpoint) == 0;
}

static void begin_attempt(struct uplink *uplink, const char *address)
{
    struct attempt *attempt = g_new(struct attempt, 1);
    *attempt = (struct attempt){uplink, .address = address};
    attempt->peer = peer_create(uplink->daemon, &attempt->plug, NULL, uplink->reap);
    attempt->peer->address = g_strdup(address);
    g_ptr_array_add(uplink->attempts, attempt);
    if (!connect_to(attempt))
        peer_lose(attempt->peer, plug_failure());
}

static void end_attempt(void *data)
{
    struct attempt *attempt = data;
    if (attempt->uplink->chosen == attempt)
        attempt->uplink->chosen = NULL;
    if (!attempt->peer->host)
        peer_lose(attempt->peer, "another address was used");
    peer_destroy(attempt->peer);
    plug_close_watched(&attempt->plug, &attempt->monitor);
    g_free(attempt);
}

static void plan(struct uplink *uplink, int ms)
{
    uplink->timer_us = g_get_monotonic_time();
    timer_start(uplink->timer, ms);
}

/* Pauses are spread, so that a parent that comes back does not get all its children at once. */
static void end_round(struct uplink *uplink)
{
    g_autofree char *before = uplink->trouble;
    uplink->trouble =
        g_strdup_printf("cannot reach the parent %s: %s", uplink->name, uplink->cause);
    if (g_strcmp0(before, uplink->trouble) != 0)
        log_line("%s; monitoring on this host goes on", uplink->trouble);
    uplink->furthest = 0;
    uplink->pause_ms = CLAMP(2 * uplink->pause_ms, PAUSE_MIN_MS, PAUSE_MAX_MS);
    plan(uplink, g_random_int_range(uplink->pause_ms / 2, uplink->pause_ms));
}

static void reap(evutil_socket_t fd G_GNUC_UNUSED, short events G_GNUC_UNUSED, void *data)
{
    struct uplink *uplink = data;
    const bool had_any = uplink->attempts->len > 0;
    for (guint i = uplink->attempts->len; i-- > 0;) {
        const struct attempt *attempt = uplink->attempts->pdata[i];
        if (!attempt->peer->ending)
            continue;
        if (attempt->seen >= uplink->furthest) {
            uplink->furthest = attempt->seen;
            g_free(uplink->cause);
            uplink->cause = g_strdup(attempt->peer->ending);
        }
        g_ptr_array_remove_index(uplink->attempts, i);
    }
    if (had_any && uplink->attempts->len == 0)
        end_round(uplink);
}

static void beat(struct uplink *uplink, struct attempt *attempt, bool is_late)
{
    const bool is_drained = attempt->plug.readable && plug_drain(&attempt->plug) && !is_late;
    const int64_t silent_ms = ms_since(attempt->peer->heard_us);
    if (attempt->peer->host) {
        uplink->pause_ms = 0;
        g_clear_pointer(&uplink->trouble, g_free);
        peer_beat(attempt->peer, is_drained);
    } else if (is_drained &&
               silent_ms > (attempt->seen ? 2 * LINK_SILENCE_MS : LINK_SILENCE_MS / 2)) {
        peer_lose(attempt->peer, attempt->seen ? "it does not answer"
                                               : "it does not answer, or its name is unknown");
    }
}

static void on_timer(evutil_socket_t fd G_GNUC_UNUSED, short events G_GNUC_UNUSED, void *data)
{
    struct uplink *uplink = data;
    const bool is_late = g_get_monotonic_time() - uplink->timer_us > INT64_C(2000) * LINK_BEAT_MS;
    for (guint i = 0; i < uplink->attempts->len; i++)
        beat(uplink, uplink->attempts->pdata[i], is_late);
    if (uplink->attempts->len == 0)
        for (char **address = uplink->plan.addresses; *address; address++)
            begin_attempt(uplink, *address);
    plan(uplink, LINK_BEAT_MS);
}

struct uplink *uplink_open(struct daemon *daemon, const struct uplink_plan *plan)
{
    struct uplink *uplink = g_new(struct uplink, 1);
    *uplink = (struct uplink){
        .daemon = daemon,
        .zmq = zmq_ctx_new(),
        .plan = {g_strdupv(plan->addresses), plan->parent_key, .keys = plan->keys},
        .name = g_strjoinv(" or ", plan->addresses),
        .wrong_key = g_strdup_printf("it does not allow the key %s of %s",
                                     key_text(&plan->keys.public).text, plan->key_name),
        .wrong_parent_key =
            g_strdup_printf("it is no perfd, or its key is not the %s of %s",
                            key_text(&plan->parent_key).text, plan->parent_key_name),
        .attempts = g_ptr_array_new_with_free_func(end_attempt),
        .reap = event_new(daemon->base, -1, 0, reap, uplink),
        .timer = evtimer_new(daemon->base, on_timer, uplink),
    };
    uplink->trouble = g_strdup_printf("the parent %s has not answered yet", uplink->name);
    on_timer(-1, 0, uplink);
    return uplink;
}

void uplink_close(struct uplink *uplink)
{
    if (uplink->chosen)
        plug_set(&uplink->chosen->plug, ZMQ_LINGER, TCP_FAREWELL_MS);
    g_ptr_array_unref(uplink->attempts);
    parts_end_context(uplink->zmq);
    event_free(uplink->reap);
    event_free(uplink->timer);
    g_strfreev(uplink->plan.addresses);
    g_free(uplink->name);
    g_free(uplink->wrong_key);
    g_free(uplink->wrong_parent_key);
    g_free(uplink->cause);
    g_free(uplink->trouble);
    g_free(uplink);
}

const char *uplink_trouble(const struct uplink *uplink)
{
    const struct peer *peer = uplink->chosen ? uplink->chosen->peer : NULL;
    if (peer && peer->host && !peer->ending)
        return NULL;
    return uplink->trouble ? uplink->trouble : "the connection to the parent has just been lost";
}
