#include "daemon/link/listener.h"

#include <unistd.h>

#include "daemon/base/zmq_parts.h"
#include "daemon/link/gate.h"
#include "daemon/link/tcp.h"

struct listener {
    struct daemon *daemon;
    void *zmq; /* a context has one ZAP handler */
    struct gate gate;
    struct plug plug, monitor;
    uint16_t port;
    char *token;
    uid_t uid;
    GHashTable *peers; /* by route */
    struct event *reap;
    struct event *beat; /* runs only while there are peers */
    int64_t beat_us;
};

static void destroy_peer(void *peer)
{
    peer_destroy(peer);
}

static gboolean is_over(void *route G_GNUC_UNUSED, void *peer, void *unused G_GNUC_UNUSED)
{
    return ((const struct peer *)peer)->ending != NULL;
}

static void reap(evutil_socket_t fd G_GNUC_UNUSED, short events G_GNUC_UNUSED, void *listener)
{
    g_hash_table_foreach_remove(((struct listener *)listener)->peers, is_over, NULL);
}

static void plan_beat(struct listener *listener)
{
    listener->beat_us = g_get_monotonic_time();
    timer_start(listener->beat, LINK_BEAT_MS);
}

/* A daemon that was itself held up cannot tell whether its peers were silent. */
static void beat(evutil_socket_t fd G_GNUC_UNUSED, short events G_GNUC_UNUSED, void *data)
{
    struct listener *listener = data;
    const bool is_late = g_get_monotonic_time() - listener->beat_us > INT64_C(2000) * LINK_BEAT_MS;
    const bool is_drained = plug_drain(&listener->plug) && !is_late;
    GHashTableIter at;
    gate_refresh(&listener->gate);
    g_hash_table_iter_init(&at, listener->peers);
    for (void *peer; g_hash_table_iter_next(&at, NULL, &peer);) {
        if (!keys_have(listener->gate.keys, &((struct peer *)peer)->key))
            peer_drop(peer, "its key is no longer allowed");
        peer_beat(peer, is_drained);
    }
    if (g_hash_table_size(listener->peers))
        plan_beat(listener);
}

/* One that was dropped and speaks again has no HELLO, and is dropped again. */
static struct peer *admit(struct listener *listener, GBytes *route, zmq_msg_t *message)
{
    struct key key;
    if (!gate_key_of(message, &key) || !keys_have(listener->gate.keys, &key))
        return NULL;
    struct peer *peer = peer_create(listener->daemon, &listener->plug, route, listener->reap);
    const char *address = zmq_msg_gets(message, "Peer-Address");
    peer->address = g_strdup(address ? address : "?");
    peer->grant = (struct grant){listener->token, listener->uid};
    peer->key = key;
    g_hash_table_insert(listener->peers, peer->route, peer);
    if (!evtimer_pending(listener->beat, NULL))
        plan_beat(listener);
    return peer;
}

static bool receive_one(void *context)
{
    struct listener *listener = context;
    uint8_t bytes[256];
    zmq_msg_t message;
    const int size = part_receive(listener->plug.socket, bytes, sizeof bytes);
    if (size < 0)
        return false;
    zmq_msg_init(&message);
    while (part_receive_message(listener->plug.socket, &message) >= 0 && zmq_msg_more(&message))
        continue;
    g_autoptr(GBytes) route = g_bytes_new(bytes, MIN((size_t)size, sizeof bytes));
    struct peer *peer = g_hash_table_lookup(listener->peers, route);
    if (peer || (peer = admit(listener, route, &message)))
        peer_receive(peer, zmq_msg_data(&message), zmq_msg_size(&message));
    zmq_msg_close(&message);
    return true;
}

static bool watch_one(void *context)
{
    struct listener *listener = context;
    if (!plug_next_event(&listener->monitor))
        return false;
    gate_complain(&listener->gate,
                  "refused a peer on port %u: it is no perfd, or its parent-key is not this "
                  "daemon's public key",
                  listener->port);
    return true;
}

/* The socket listens already, so the address only selects the transport. Takes `fd`. */
static bool serve(struct listener *listener, const struct listener_plan *plan, int fd)
{
    struct event_base *base = listener->daemon->base;
    struct plug *plug = &listener->plug;
    if (gate_open(&listener->gate, base, listener->zmq, plan) &&
        plug_open(plug, base, listener->zmq, ZMQ_ROUTER, receive_one, listener) &&
        tcp_set_limits(plug) && plug_set(plug, ZMQ_ROUTER_MANDATORY, 1) &&
        plug_set(plug, ZMQ_LINGER, TCP_FAREWELL_MS) && plug_set(plug, ZMQ_CURVE_SERVER, 1) &&
        zmq_setsockopt(plug->socket, ZMQ_CURVE_SECRETKEY, plan->secret.bytes, KEY_BYTES) == 0 &&
        zmq_setsockopt(plug->socket, ZMQ_ZAP_DOMAIN, "perfd", strlen("perfd")) == 0 &&
        plug_watch(&listener->monitor, plug, listener->zmq, ZMQ_EVENT_HANDSHAKE_FAILED_PROTOCOL,
                   watch_one) &&
        plug_set(plug, ZMQ_USE_FD, fd) && zmq_bind(plug->socket, "tcp://127.0.0.1:1") == 0)
        return true;
    const int cause = errno;
    close(fd);
    errno = cause;
    return false;
}

struct listener *listener_open(struct daemon *daemon, const struct listener_plan *plan,
                               struct error *err)
{
    const char *why = NULL;
    struct listener *listener = g_new(struct listener, 1);
    *listener = (struct listener){
        .daemon = daemon,
        .zmq = zmq_ctx_new(),
        .port = plan->port,
        .token = g_strdup(plan->grant.token),
        .uid = plan->grant.uid,
        .peers = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, NULL, destroy_peer),
        .reap = event_new(daemon->base, -1, 0, reap, listener),
        .beat = evtimer_new(daemon->base, beat, listener),
    };
    const int fd = tcp_listen(plan->host, &listener->port, &why);
    if (fd >= 0 && serve(listener, plan, fd))
        return listener;
    g_autofree char *address = tcp_address(plan->host, plan->port);
    error_set(err, ERROR_FAILED, "cannot listen on %s: %s", address, fd < 0 ? why : plug_failure());
    listener_close(listener);
    return NULL;
}

void listener_close(struct listener *listener)
{
    g_hash_table_unref(listener->peers);
    plug_close_watched(&listener->plug, &listener->monitor);
    gate_close(&listener->gate);
    parts_end_context(listener->zmq);
    event_free(listener->reap);
    event_free(listener->beat);
    g_free(listener->token);
    g_free(listener);
}

uint16_t listener_port(const struct listener *listener)
{
    return listener->port;
}

const char *listener_trouble(const struct listener *listener)
{
    return listener->gate.trouble;
}
