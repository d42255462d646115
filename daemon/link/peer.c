#include "daemon/link/peer.h"

#include "daemon/base/zmq_parts.h"
#include "lib/base/host.h"
#include "lib/base/text.h"

#define TELL_BYTES (64u << 10)
#define REASON_MAX 512

static void tell(struct peer *peer, enum peer_event event)
{
    peer->daemon->link_parts->tell(peer, event);
}

struct peer *peer_create(struct daemon *daemon, struct plug *plug, GBytes *route,
                         struct event *reap)
{
    struct peer *peer = g_new(struct peer, 1);
    *peer = (struct peer){
        .daemon = daemon,
        .is_parent = !route,
        .heard_us = g_get_monotonic_time(),
        .plug = plug,
        .route = route ? g_bytes_ref(route) : NULL,
        .reap = reap,
    };
    return peer;
}

void peer_destroy(struct peer *peer)
{
    peer_drop(peer, "its daemon has stopped");
    if (peer->host)
        tell(peer, PEER_DOWN);
    g_datalist_clear(&peer->states);
    g_clear_pointer(&peer->parts, g_byte_array_unref);
    g_bytes_unref(peer->route);
    g_free(peer->ending);
    g_free(peer->address);
    g_free(peer->host);
    g_free(peer);
}

void peer_lose(struct peer *peer, const char *why)
{
    if (peer->ending)
        return;
    peer->ending = g_strdup(why);
    event_active(peer->reap, 0, 0);
}

static void send_part(struct peer *peer, enum link_frame type, const uint8_t *bytes, size_t size)
{
    zmq_msg_t message;
    void *socket = peer->plug->socket;
    if (peer->ending || zmq_msg_init_size(&message, size + 1) != 0) {
        peer_lose(peer, "memory has run out");
        return;
    }
    uint8_t *data = zmq_msg_data(&message);
    data[0] = (uint8_t)type;
    if (size)
        memcpy(data + 1, bytes, size);
    if ((peer->route && part_send(socket, g_bytes_get_data(peer->route, NULL),
                                  g_bytes_get_size(peer->route), true) < 0) ||
        part_send_message(socket, &message) < 0)
        peer_lose(peer, "the connection was closed");
    zmq_msg_close(&message);
    peer->sent_bytes += type == LINK_BEAT ? 0 : size;
    plug_recheck(peer->plug);
}

void peer_send(struct peer *peer, enum link_frame type, struct wire_writer *fields)
{
    size_t size;
    g_autoptr(GBytes) frame = heap_writer_finish(fields);
    const uint8_t *bytes = g_bytes_get_data(frame, &size);
    for (; size > LINK_PART_MAX; bytes += LINK_PART_MAX, size -= LINK_PART_MAX)
        send_part(peer, LINK_PART, bytes, LINK_PART_MAX);
    send_part(peer, type, bytes, size);
}

uint64_t peer_backlog(const struct peer *peer)
{
    return peer->ending ? UINT64_MAX : peer->sent_bytes - peer->taken_bytes;
}

void peer_drop(struct peer *peer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *why = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    struct wire_writer fields = heap_writer();
    wire_put_string(&fields, why);
    peer_send(peer, LINK_BYE, &fields);
    peer_lose(peer, why);
}

void *peer_state(struct peer *peer, const char *name)
{
    return g_datalist_get_data(&peer->states, name);
}

void peer_set_state(struct peer *peer, const char *name, void *state, GDestroyNotify destroy)
{
    g_datalist_set_data_full(&peer->states, name, state, destroy);
}

void peer_greet(struct peer *peer, enum link_frame type)
{
    struct wire_writer fields = heap_writer();
    wire_put_uint(&fields, LINK_VERSION);
    wire_put_string(&fields, host_name());
    wire_put_uint(&fields, (uint64_t)peer->daemon->started_us);
    peer_send(peer, type, &fields);
}

static void take_greeting(struct peer *peer, struct wire_reader *fields)
{
    const uint64_t version = wire_get_uint(fields);
    const struct wire_string host = wire_get_string(fields);
    const bool is_self = wire_get_uint(fields) == (uint64_t)peer->daemon->started_us &&
                         host.length == strlen(host_name()) &&
                         memcmp(host.text, host_name(), host.length) == 0;
    fields->failed |= host.length == 0 || host.length > LINK_HOST_MAX;
    if (version != LINK_VERSION) {
        peer_drop(peer,
                  "the link has version %" G_GUINT64_FORMAT " at one end and %d at the other; "
                  "use one release of perfd",
                  version, LINK_VERSION);
    } else if (is_self) {
        peer_drop(peer, "that is this daemon itself; the root of a tree must have no `parent`");
    } else if (!fields->failed) {
        if (!peer->is_parent)
            peer_greet(peer, LINK_WELCOME);
        peer->host = text_valid(host.text, host.length);
        tell(peer, PEER_UP);
    }
}

static void send_beat(struct peer *peer)
{
    struct wire_writer fields = heap_writer();
    wire_put_uint(&fields, peer->told_bytes = peer->received_bytes);
    peer_send(peer, LINK_BEAT, &fields);
}

static void take_beat(struct peer *peer, struct wire_reader *fields)
{
    const uint64_t taken = wire_get_uint(fields);
    fields->failed |= taken > peer->sent_bytes;
    if (fields->failed || taken <= peer->taken_bytes)
        return;
    peer->taken_bytes = taken;
    tell(peer, PEER_HAS_ROOM);
}

static void take_bye(struct peer *peer, struct wire_reader *fields)
{
    const struct wire_string text = wire_get_string(fields);
    g_autofree char *why = text_valid(text.text, MIN(text.length, REASON_MAX));
    peer_lose(peer, why);
}

static void take_frame(struct peer *peer, unsigned type, struct wire_reader fields)
{
    if (type == LINK_BYE)
        take_bye(peer, &fields);
    else if (!peer->host && type == (peer->is_parent ? LINK_WELCOME : LINK_HELLO))
        take_greeting(peer, &fields);
    else if (!peer->host)
        fields.failed = true;
    else if (type == LINK_BEAT)
        take_beat(peer, &fields);
    else
        peer->daemon->link_parts->handle(peer, type, &fields);
    if (fields.failed)
        peer_drop(peer, "a frame of type %u is malformed", type);
}

static void take_part(struct peer *peer, unsigned type, const uint8_t *bytes, size_t size)
{
    if (!peer->parts)
        peer->parts = g_byte_array_new();
    if (peer->parts->len + size > LINK_FRAME_MAX) {
        peer_drop(peer, "a frame may have %u bytes", LINK_FRAME_MAX);
        return;
    }
    g_byte_array_append(peer->parts, bytes, (guint)size);
    if (type == LINK_PART)
        return;
    g_autoptr(GByteArray) whole = g_steal_pointer(&peer->parts);
    take_frame(peer, type, wire_reader_over(whole->data, whole->len));
}

void peer_receive(struct peer *peer, const uint8_t *message, size_t size)
{
    if (peer->ending || size == 0)
        return;
    const unsigned type = message[0];
    if (type == LINK_PART || (peer->parts && type != LINK_BEAT))
        take_part(peer, type, message + 1, size - 1);
    else
        take_frame(peer, type, wire_reader_over(message + 1, size - 1));
    peer->heard_us = g_get_monotonic_time();
    peer->received_bytes += type == LINK_BEAT ? 0 : size - 1;
    if (peer->received_bytes - peer->told_bytes >= TELL_BYTES)
        send_beat(peer);
}

void peer_beat(struct peer *peer, bool is_drained)
{
    if (is_drained && g_get_monotonic_time() - peer->heard_us > INT64_C(1000) * LINK_STALL_MS)
        peer_drop(peer, "it has been silent for %d s", LINK_STALL_MS / 1000);
    if (!peer->host || peer->ending)
        return;
    send_beat(peer);
    tell(peer, PEER_BEAT);
}
