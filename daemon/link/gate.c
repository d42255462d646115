#include "daemon/link/gate.h"

#include "daemon/base/log.h"
#include "daemon/base/zmq_parts.h"

#define REPEAT_US (INT64_C(60) * G_USEC_PER_SEC)

enum {
    ZAP_VERSION,
    ZAP_ID,
    ZAP_DOMAIN,
    ZAP_ADDRESS,
    ZAP_ROUTE,
    ZAP_MECHANISM,
    ZAP_KEY,
    ZAP_PARTS
};

struct zap_part {
    char text[256];
    size_t size;
};

void gate_complain(struct gate *gate, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (g_strcmp0(text, gate->trouble) == 0 &&
        g_get_monotonic_time() - gate->trouble_us < REPEAT_US)
        return;
    log_line("%s", text);
    g_free(gate->trouble);
    gate->trouble = g_steal_pointer(&text);
    gate->trouble_us = g_get_monotonic_time();
}

static void read_keys(struct gate *gate)
{
    struct error err;
    g_array_set_size(gate->keys, 0);
    if (!keys_read_public(gate->path, gate->keys, &err))
        gate_complain(gate, "allowed-keys: %s", err.message);
    else if (gate->keys->len == 0)
        gate_complain(gate, "allowed-keys: %s has no key, so no child can connect", gate->path);
    else
        g_clear_pointer(&gate->trouble, g_free);
}

static bool has_changed(struct gate *gate)
{
    const struct stat before = gate->as_read, *now = &gate->as_read;
    if (stat(gate->path, &gate->as_read) != 0)
        gate->as_read = (struct stat){0};
    return now->st_ino != before.st_ino || now->st_size != before.st_size ||
           now->st_ctim.tv_sec != before.st_ctim.tv_sec ||
           now->st_ctim.tv_nsec != before.st_ctim.tv_nsec;
}

bool gate_refresh(struct gate *gate)
{
    if (!gate->path || !has_changed(gate))
        return false;
    read_keys(gate);
    return true;
}

static size_t receive_request(void *socket, struct zap_part parts[ZAP_PARTS])
{
    size_t count = 0, size = sizeof(int);
    for (int more = 1; more; zmq_getsockopt(socket, ZMQ_RCVMORE, &more, &size), count++) {
        struct zap_part *part = &parts[MIN(count, ZAP_PARTS - 1)];
        const int length = part_receive(socket, part->text, sizeof part->text - 1);
        if (length < 0)
            break;
        part->size = MIN((size_t)length, sizeof part->text - 1);
    }
    return count;
}

static void reply(void *socket, const struct zap_part *id, const char *status, const char *user)
{
    part_send(socket, "1.0", 3, true);
    part_send(socket, id->text, id->size, true);
    part_send(socket, status, strlen(status), true);
    part_send(socket, "", 0, true);
    part_send(socket, user, strlen(user), true);
    part_send(socket, "", 0, false);
}

static bool judge_one(void *context)
{
    struct gate *gate = context;
    struct zap_part parts[ZAP_PARTS] = {0};
    struct key key;
    const size_t count = receive_request(gate->plug.socket, parts);
    if (count == 0)
        return false;
    memcpy(key.bytes, parts[ZAP_KEY].text, KEY_BYTES);
    gate_refresh(gate);
    const bool is_allowed = count == ZAP_PARTS && g_str_equal(parts[ZAP_MECHANISM].text, "CURVE") &&
                            parts[ZAP_KEY].size == KEY_BYTES && keys_have(gate->keys, &key);
    if (!is_allowed)
        gate_complain(gate, "refused %s: its key %s is not in %s", parts[ZAP_ADDRESS].text,
                      key_text(&key).text, gate->path ? gate->path : "the job's ticket");
    reply(gate->plug.socket, &parts[ZAP_ID], is_allowed ? "200" : "400",
          is_allowed ? key_text(&key).text : "");
    return true;
}

bool gate_key_of(zmq_msg_t *message, struct key *key)
{
    gsize size = 0;
    const char *user = zmq_msg_gets(message, "User-Id");
    g_autofree void *bytes = user && user[0] ? g_base64_decode(user, &size) : NULL;
    if (!bytes || size != KEY_BYTES)
        return false;
    memcpy(key->bytes, bytes, KEY_BYTES);
    return true;
}

bool gate_open(struct gate *gate, struct event_base *base, void *zmq,
               const struct listener_plan *plan)
{
    gate->keys = g_array_new(FALSE, FALSE, sizeof(struct key));
    gate->path = g_strdup(plan->keys_file);
    if (!gate->path)
        g_array_append_val(gate->keys, plan->key);
    else if (!gate_refresh(gate))
        read_keys(gate); /* to say that it is missing */
    return plug_open(&gate->plug, base, zmq, ZMQ_REP, judge_one, gate) &&
           zmq_bind(gate->plug.socket, "inproc://zeromq.zap.01") == 0;
}

void gate_close(struct gate *gate)
{
    plug_close(&gate->plug);
    g_clear_pointer(&gate->keys, g_array_unref);
    g_free(gate->path);
    g_free(gate->trouble);
}
