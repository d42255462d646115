#include "daemon/control/control_connection.h"

#include <event2/buffer.h>
#include <event2/bufferevent.h>

#include "daemon/control/access.h"
#include "daemon/control/control_load.h"
#include "daemon/jobs/quotas.h"
#include "schema/control.h"

static const struct error too_much_waiting = {
    ERROR_LIMIT,
    "your requests and unread replies take too much of the daemon's memory (quota-memory)"};

/* It has one request at a time, and takes the next only when the last reply has been sent, so a
 * peer that does not read holds a bounded amount of memory. */
struct connection {
    struct request request;
    struct control *control;
    struct bufferevent *stream;
    GArray *groups; /* of the peer */
    struct control_load load;
    bool is_queued;     /* for a turn */
    bool is_over_quota; /* what it sent has been thrown away */
    bool is_busy;
    bool awaits_payload; /* of the request whose body has been read */
    bool has_ended;      /* no more will be read, but what was read is answered */
    bool is_broken;
};

unsigned control_connections_of(const struct control *control, uid_t uid)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(control->count_by_uid, GUINT_TO_POINTER(uid)));
}

static void count_connection(struct control *control, uid_t uid, int change)
{
    const unsigned count = control_connections_of(control, uid) + (unsigned)change;
    g_hash_table_insert(control->count_by_uid, GUINT_TO_POINTER(uid), GUINT_TO_POINTER(count));
}

void control_connection_destroy(void *data)
{
    struct connection *connection = data;
    count_connection(connection->control, connection->request.asker, -1);
    g_array_unref(connection->groups);
    if (connection->is_queued)
        turns_remove(connection->control->turns, connection->request.asker, connection);
    control_load_end(&connection->load, connection->stream);
    bufferevent_free(connection->stream);
    json_decref(connection->request.body);
    g_free(connection);
}

static void close_connection(struct connection *connection)
{
    struct control *control = connection->control;
    g_hash_table_remove(control->connections, connection);
    control->daemon->check_idle(control->daemon);
}

static void unref_bytes(const void *data G_GNUC_UNUSED, size_t size G_GNUC_UNUSED, void *bytes)
{
    g_bytes_unref(bytes);
}

void request_answer(struct request *request, GBytes *reply)
{
    if (request->answer) {
        request->answer(request, reply);
        return;
    }
    struct connection *connection = (struct connection *)request;
    g_clear_pointer(&request->body, json_decref);
    g_clear_pointer(&request->payload, g_bytes_unref);
    connection->is_busy = connection->awaits_payload = false;
    connection->control->unanswered--;
    turns_hold(connection->control->turns, request->asker, -1);
    control_load_end_request(&connection->load);
    if (!control_load_allows(&connection->load, g_bytes_get_size(reply))) {
        g_bytes_unref(reply);
        reply = reply_encode(NULL, NULL, &too_much_waiting);
    }
    evbuffer_add_reference(bufferevent_get_output(connection->stream),
                           g_bytes_get_data(reply, NULL), g_bytes_get_size(reply), unref_bytes,
                           reply);
    if (connection->is_broken)
        close_connection(connection);
}

static struct request *begin_request(struct connection *connection)
{
    struct request *request = &connection->request;
    connection->is_busy = true;
    connection->control->unanswered++;
    turns_hold(connection->control->turns, request->asker, 1);
    request->uid = request->asker;
    request->is_operator =
        access_is_operator(request->daemon->config, request->asker, connection->groups);
    return request;
}

static void stop_reading(struct connection *connection)
{
    struct evbuffer *input = bufferevent_get_input(connection->stream);
    bufferevent_disable(connection->stream, EV_READ);
    evbuffer_drain(input, evbuffer_get_length(input));
    connection->has_ended = true;
}

static void refuse_and_close(struct connection *connection, const char *what, unsigned limit)
{
    struct error err;
    error_set(&err, ERROR_LIMIT, "%s is limited to %u", what, limit);
    stop_reading(connection);
    request_fail(begin_request(connection), &err);
}

static void handle_payload(struct connection *connection)
{
    struct evbuffer *input = bufferevent_get_input(connection->stream);
    const json_t *announced = json_object_get(connection->request.body, "payload_bytes");
    size_t size = (size_t)json_integer_value(announced);
    if (size > CONTROL_REQUEST_MAX) {
        refuse_and_close(connection, "the number of bytes in a payload", CONTROL_REQUEST_MAX);
    } else if (evbuffer_get_length(input) >= size) {
        void *bytes = g_malloc(size + 1);
        evbuffer_remove(input, bytes, size);
        connection->request.payload = g_bytes_new_take(bytes, size);
        control_load_add_request(&connection->load, size, false);
        connection->control->dispatch(begin_request(connection));
    } else if (connection->has_ended) {
        evbuffer_drain(input, size);
        request_fail(begin_request(connection),
                     &(struct error){ERROR_INVALID, "the payload is cut short"});
    }
}

static void handle_line(struct connection *connection, size_t length, size_t line_end)
{
    struct evbuffer *input = bufferevent_get_input(connection->stream);
    struct request *request = &connection->request;
    struct error err;
    json_error_t fault;
    const char *line = (const char *)evbuffer_pullup(input, (ev_ssize_t)(length + line_end));
    request->body = json_loadb(line, length, 0, &fault);
    control_load_add_request(&connection->load, length, true);
    evbuffer_drain(input, length + line_end);
    request->name = json_string_value(json_object_get(request->body, "request"));
    if (request->name) {
        connection->awaits_payload =
            json_is_integer(json_object_get(request->body, "payload_bytes"));
        if (connection->awaits_payload)
            handle_payload(connection);
        else
            connection->control->dispatch(begin_request(connection));
        return;
    }
    if (request->body)
        error_set(&err, ERROR_INVALID, "a request is an object with a string under \"request\"");
    else
        error_set(&err, ERROR_INVALID, "the request is not JSON: %s at byte %d", fault.text,
                  fault.position);
    request_fail(begin_request(connection), &err);
}

static void check_quota(struct connection *connection)
{
    if (control_load_allows(&connection->load,
                            evbuffer_get_length(bufferevent_get_input(connection->stream))))
        return;
    stop_reading(connection);
    connection->is_over_quota = true;
}

void control_connection_take_turn(void *data)
{
    struct connection *connection = data;
    struct evbuffer *input = bufferevent_get_input(connection->stream);
    connection->is_queued = false;
    check_quota(connection);
    if (connection->is_over_quota) {
        connection->is_over_quota = false;
        request_fail(begin_request(connection), &too_much_waiting);
        return;
    }
    if (!connection->has_ended)
        bufferevent_enable(connection->stream, EV_READ);
    if (connection->awaits_payload && connection->control->listener) {
        handle_payload(connection);
        return;
    }
    size_t waiting = evbuffer_get_length(input);
    ev_ssize_t length = evbuffer_search_eol(input, NULL, NULL, EVBUFFER_EOL_LF).pos;
    if (!connection->control->listener || (connection->has_ended && waiting == 0))
        close_connection(connection);
    else if ((length < 0 ? waiting : (size_t)length) > CONTROL_REQUEST_MAX)
        refuse_and_close(connection, "the number of bytes in a request", CONTROL_REQUEST_MAX);
    else if (length >= 0)
        handle_line(connection, (size_t)length, 1);
    else if (connection->has_ended)
        handle_line(connection, waiting, 0);
}

static void advance(struct bufferevent *stream, void *data)
{
    struct connection *connection = data;
    check_quota(connection);
    if (evbuffer_get_length(bufferevent_get_input(stream)) > CONTROL_REQUEST_MAX)
        bufferevent_disable(stream, EV_READ); /* or libevent would call again at once */
    if (connection->is_busy || connection->is_queued ||
        evbuffer_get_length(bufferevent_get_output(stream)) > 0)
        return;
    connection->is_queued = true;
    turns_push(connection->control->turns, connection->request.asker, connection);
}

static void on_event(struct bufferevent *stream, short events, void *data)
{
    struct connection *connection = data;
    connection->has_ended = true;
    connection->is_broken = events != (BEV_EVENT_EOF | BEV_EVENT_READING);
    if (!connection->is_broken)
        advance(stream, connection);
    else if (!connection->is_busy)
        close_connection(connection);
}

void control_connection_open(struct control *control, int fd, const struct ucred *peer)
{
    struct connection *connection = g_new(struct connection, 1);
    *connection = (struct connection){
        .request = {.daemon = control->daemon, .asker = peer->uid, .pid = peer->pid},
        .control = control,
        .load.account = quotas_account(control->daemon, peer->uid),
        .groups = access_groups_of_peer(fd),
        .stream = bufferevent_socket_new(control->daemon->base, fd, BEV_OPT_CLOSE_ON_FREE),
    };
    g_hash_table_add(control->connections, connection);
    count_connection(control, peer->uid, 1);
    bufferevent_setcb(connection->stream, advance, advance, on_event, connection);
    bufferevent_setwatermark(connection->stream, EV_READ, 0, CONTROL_REQUEST_MAX + 1);
    bufferevent_set_max_single_write(connection->stream, 1 << 20);
    bufferevent_enable(connection->stream, EV_READ | EV_WRITE);
    control_load_begin(&connection->load, connection->stream);
}
