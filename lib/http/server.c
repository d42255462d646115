#include "lib/http/server.h"

#include <errno.h>
#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <netdb.h>

#define BACKLOG 128

struct http_server {
    struct evhttp *http;
    struct http_guard *guard;
    const struct http_route *routes;
    void *context;
    evutil_socket_t listener_fd;
};

static void release(const void *data G_GNUC_UNUSED, size_t size G_GNUC_UNUSED, void *body)
{
    g_bytes_unref(body);
}

void http_reply(struct evhttp_request *request, int status, const char *type, GBytes *body)
{
    size_t size;
    const void *data = g_bytes_get_data(body, &size);
    struct evkeyvalq *headers = evhttp_request_get_output_headers(request);
    evhttp_add_header(headers, "Content-Type", type);
    evhttp_add_header(headers, "X-Content-Type-Options", "nosniff");
    evhttp_add_header(headers, "Cache-Control", "no-store");
    evhttp_add_header(headers, "Connection", "close");
    if (size && evhttp_request_get_command(request) != EVHTTP_REQ_HEAD &&
        evbuffer_add_reference(evhttp_request_get_output_buffer(request), data, size, release,
                               g_bytes_ref(body)) != 0)
        g_bytes_unref(body);
    evhttp_send_reply(request, status, NULL, NULL);
}

void http_reply_text(struct evhttp_request *request, int status, const char *text)
{
    g_autoptr(GBytes) body = g_bytes_new(text, strlen(text));
    http_reply(request, status, "text/plain; charset=utf-8", body);
}

static void dispatch(struct evhttp_request *request, void *data)
{
    const struct http_server *server = data;
    const char *path = evhttp_uri_get_path(evhttp_request_get_evhttp_uri(request));
    const struct http_route *route = server->routes;
    while (route->path && g_strcmp0(route->path, path) != 0)
        route++;
    if (route->path)
        route->handle(request, server->context);
    else
        http_reply_text(request, HTTP_NOTFOUND, "There is no such page.\n");
}

static struct evconnlistener *listen_at(struct event_base *base, const struct http_site *site,
                                        struct error *err)
{
    const unsigned flags = LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC | LEV_OPT_REUSEABLE;
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *found;
    g_autofree char *port = g_strdup_printf("%u", site->port);
    const int failure =
        getaddrinfo(g_str_equal(site->host, "*") ? "0.0.0.0" : site->host, port, &hints, &found);
    if (failure) {
        error_set(err, ERROR_INVALID, "%s", gai_strerror(failure));
        return NULL;
    }
    struct evconnlistener *listener = NULL;
    for (const struct addrinfo *each = found; each && !listener; each = each->ai_next)
        listener = evconnlistener_new_bind(base, NULL, NULL, flags, BACKLOG, each->ai_addr,
                                           (int)each->ai_addrlen);
    if (!listener)
        error_set(err, ERROR_FAILED, "%s", g_strerror(errno));
    freeaddrinfo(found);
    return listener;
}

struct http_server *http_server_create(struct event_base *base, const struct http_site *site,
                                       struct error *err)
{
    struct evconnlistener *listener = listen_at(base, site, err);
    if (!listener)
        return NULL;
    struct http_server *server = g_new(struct http_server, 1);
    *server = (struct http_server){evhttp_new(base), NULL, site->routes, site->context,
                                   evconnlistener_get_fd(listener)};
    server->guard = http_guard_create(server->http, listener, site->limits);
    evhttp_set_allowed_methods(server->http, EVHTTP_REQ_GET | EVHTTP_REQ_HEAD |
                                                 (site->takes_posts ? EVHTTP_REQ_POST : 0));
    evhttp_set_gencb(server->http, dispatch, server);
    evhttp_bind_listener(server->http, listener);
    return server;
}

uint16_t http_server_port(const struct http_server *server)
{
    struct sockaddr_in6 address = {0}; /* an IPv4 address has its port in the same place */
    socklen_t size = sizeof address;
    getsockname(server->listener_fd, (struct sockaddr *)&address, &size);
    return ntohs(address.sin6_port);
}

void http_server_destroy(struct http_server *server)
{
    evhttp_free(server->http);
    http_guard_destroy(server->guard);
    g_free(server);
}
