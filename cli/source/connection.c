#include "cli/source/connection.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "lib/wire/runtime_dir.h"
#include "schema/control.h"

#define DEFAULT_TIMEOUT_MS 30000
#define SPOOL_TIMEOUT_MS 2000
#define READ_SIZE 65536

struct connection {
    int fd;
    char *runtime_dir;
    GString *received;
    int timeout_ms;
    const char *spooled_job; /* see connection_request_spooled; or NULL */
    json_int_t spool_bytes;
    bool broken;
    json_t *owner;
};

static void explain(const char *runtime_dir, int error, struct error *err)
{
    if (error == ENOENT || error == ECONNREFUSED)
        error_set(err, ERROR_NOT_FOUND, "no daemon is running in %s", runtime_dir);
    else if (error == EPERM)
        error_set(err, ERROR_FAILED,
                  "the runtime directory %s, or the daemon in it, belongs to another user; "
                  "set PERFD_RUNTIME_DIR to a directory of your own",
                  runtime_dir);
    else
        error_set(err, ERROR_FAILED, "cannot reach a daemon in %s: %s", runtime_dir,
                  g_strerror(error));
}

struct connection *connection_open(const char *runtime_dir, struct error *err)
{
    int fd = runtime_dir_connect(runtime_dir, CONTROL_SOCKET, SOCK_NONBLOCK);
    if (fd < 0) {
        explain(runtime_dir, errno, err);
        return NULL;
    }
    struct connection *connection = g_new(struct connection, 1);
    *connection = (struct connection){.fd = fd,
                                      .runtime_dir = g_strdup(runtime_dir),
                                      .received = g_string_new(NULL),
                                      .timeout_ms = DEFAULT_TIMEOUT_MS};
    return connection;
}

struct connection *connection_find(struct error *err)
{
    struct runtime_dirs dirs;
    runtime_dirs_find(&dirs);
    for (size_t i = 0; i < dirs.count; i++) {
        /* The first directory is where a daemon would be started, so its trouble is the one told.
         */
        struct connection *connection = connection_open(dirs.paths[i], i == 0 ? err : NULL);
        if (connection)
            return connection;
    }
    return NULL;
}

void connection_close(struct connection *connection)
{
    if (!connection)
        return;
    close(connection->fd);
    json_decref(connection->owner);
    g_free(connection->runtime_dir);
    g_string_free(connection->received, TRUE);
    g_free(connection);
}

static bool break_off(struct connection *connection, const char *what, struct error *err)
{
    connection->broken = true;
    return error_set(err, ERROR_FAILED, "the daemon in %s %s", connection->runtime_dir, what);
}

static bool has_spool_grown(struct connection *connection)
{
    struct error err;
    struct connection *other =
        connection->spooled_job ? connection_open(connection->runtime_dir, &err) : NULL;
    if (!other)
        return false;
    other->timeout_ms = SPOOL_TIMEOUT_MS;
    json_auto_t *request = json_pack("{ss}", "job", connection->spooled_job);
    json_auto_t *result = connection_request(other, "job.summary", request, NULL, &err);
    connection_close(other);
    const json_int_t before = connection->spool_bytes;
    const json_t *trace = json_object_get(json_object_get(result, "job"), "trace");
    connection->spool_bytes = json_integer_value(json_object_get(trace, "spool_bytes"));
    return connection->spool_bytes > before;
}

static bool await(struct connection *connection, short events, struct error *err)
{
    struct pollfd watched = {.fd = connection->fd, .events = events};
    int ready;
    do
        ready = poll(&watched, 1, connection->timeout_ms);
    while (ready < 0 ? errno == EINTR : ready == 0 && has_spool_grown(connection));
    return ready > 0 || break_off(connection, "does not answer; is it stopped?", err);
}

static bool send_all(struct connection *connection, const char *data, size_t size,
                     struct error *err)
{
    while (size > 0) {
        if (!await(connection, POLLOUT, err))
            return false;
        ssize_t sent = send(connection->fd, data, size, MSG_NOSIGNAL);
        if (sent < 0 && errno == EPIPE)
            return true; /* it may have said why */
        if (sent < 0 && errno != EAGAIN && errno != EINTR)
            return break_off(connection, "has gone away", err);
        data += MAX(sent, 0);
        size -= (size_t)MAX(sent, 0);
    }
    return true;
}

static bool receive_more(struct connection *connection, struct error *err)
{
    char buffer[READ_SIZE];
    if (!await(connection, POLLIN, err))
        return false;
    ssize_t size = recv(connection->fd, buffer, sizeof buffer, 0);
    if (size == 0 || (size < 0 && errno != EAGAIN && errno != EINTR))
        return break_off(connection, "has gone away", err);
    g_string_append_len(connection->received, buffer, MAX(size, 0));
    return true;
}

static json_t *receive_reply(struct connection *connection, struct error *err)
{
    GString *received = connection->received;
    const char *newline;
    for (size_t seen = 0; !(newline = memchr(received->str + seen, '\n', received->len - seen));) {
        seen = received->len;
        if (!receive_more(connection, err))
            return NULL;
    }
    size_t length = (size_t)(newline - received->str);
    json_t *reply = json_loadb(received->str, length, 0, NULL);
    g_string_erase(received, 0, (gssize)length + 1);
    if (!reply)
        break_off(connection, "sent a reply that is not JSON", err);
    return reply;
}

static bool receive_payload(struct connection *connection, const json_t *reply, GBytes **payload,
                            struct error *err)
{
    size_t size = (size_t)MAX(json_integer_value(json_object_get(reply, "payload_bytes")), 0);
    while (connection->received->len < size)
        if (!receive_more(connection, err))
            return false;
    if (payload)
        *payload = g_bytes_new(connection->received->str, size);
    g_string_erase(connection->received, 0, (gssize)size);
    return true;
}

static bool send_request(struct connection *connection, const char *name, json_t *arguments,
                         GBytes *upload, struct error *err)
{
    size_t size = 0;
    const char *bytes = upload ? g_bytes_get_data(upload, &size) : NULL;
    json_auto_t *request = arguments ? json_copy(arguments) : json_object();
    if (upload)
        json_object_set_new(request, "payload_bytes", json_integer((json_int_t)size));
    if (connection->owner)
        json_object_set(request, "owner", connection->owner);
    json_object_set_new(request, "request", json_string(name));
    g_autofree char *text = json_dumps(request, JSON_COMPACT);
    return send_all(connection, text, strlen(text), err) && send_all(connection, "\n", 1, err) &&
           send_all(connection, bytes, size, err);
}

static json_t *exchange(struct connection *connection, const char *name, json_t *arguments,
                        GBytes *upload, GBytes **payload, struct error *err)
{
    if (connection->broken) {
        break_off(connection, "has gone away", err);
        return NULL;
    }
    if (!send_request(connection, name, arguments, upload, err))
        return NULL;
    json_auto_t *reply = receive_reply(connection, err);
    json_t *result = json_object_get(reply, "result");
    if (result)
        return receive_payload(connection, reply, payload, err) ? json_incref(result) : NULL;

    const char *code = NULL, *message = "the daemon's reply has no result";
    if (reply) {
        json_unpack(reply, "{s:{s:s,s:s}}", "error", "code", &code, "message", &message);
        error_set(err, error_code_named(code), "%s", message);
    }
    return NULL;
}

json_t *connection_request(struct connection *connection, const char *name, json_t *arguments,
                           GBytes **payload, struct error *err)
{
    return exchange(connection, name, arguments, NULL, payload, err);
}

json_t *connection_upload(struct connection *connection, const char *name, json_t *arguments,
                          GBytes *payload, struct error *err)
{
    return exchange(connection, name, arguments, payload, NULL, err);
}

json_t *connection_request_spooled(struct connection *connection, const char *name,
                                   json_t *arguments, struct error *err)
{
    connection->spooled_job = json_string_value(json_object_get(arguments, "job"));
    connection->spool_bytes = 0;
    json_t *result = connection_request(connection, name, arguments, NULL, err);
    connection->spooled_job = NULL;
    return result;
}

void connection_set_timeout(struct connection *connection, int timeout_ms)
{
    connection->timeout_ms = timeout_ms;
}

void connection_set_owner(struct connection *connection, uid_t uid)
{
    json_decref(connection->owner);
    connection->owner = json_integer(uid);
}

bool connection_is_broken(const struct connection *connection)
{
    return connection->broken;
}

const char *connection_runtime_dir(const struct connection *connection)
{
    return connection->runtime_dir;
}

int connection_fd(const struct connection *connection)
{
    return connection->fd;
}

pid_t connection_peer(const struct connection *connection)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    return getsockopt(connection->fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 ? peer.pid : 0;
}
