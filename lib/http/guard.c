#include "lib/http/guard.h"

#include <event2/bufferevent.h>
#include <event2/event.h>
#include <glib.h>
#include <stdbool.h>

#define ACCEPT_EVERY_US 2000

struct http_guard {
    struct http_limits limits;
    struct evconnlistener *listener;
    struct event *accept_timer;
    GQueue clients; /* oldest first */
};

/* evhttp tells nobody when a connection ends, so this holds a reference to its stream and looks.
 * The stream must then own the socket: if evhttp closed it, the loop would go on watching a number
 * that the program's next descriptor gets. */
struct client {
    struct http_guard *guard;
    struct bufferevent *stream;
    struct event *deadline;
};

static bool is_open(const struct client *client)
{
    bufferevent_event_cb on_event;
    bufferevent_getcb(client->stream, NULL, NULL, &on_event, NULL);
    return on_event != NULL;
}

static void end(struct client *client)
{
    if (is_open(client))
        bufferevent_trigger_event(client->stream, BEV_EVENT_READING | BEV_EVENT_EOF, 0);
    g_queue_remove(&client->guard->clients, client);
    bufferevent_decref(client->stream);
    event_free(client->deadline);
    g_free(client);
}

static void on_deadline(evutil_socket_t fd G_GNUC_UNUSED, short events G_GNUC_UNUSED, void *client)
{
    end(client);
}

static void make_room(struct http_guard *guard)
{
    for (GList *link = guard->clients.head, *next; link; link = next) {
        next = link->next;
        if (!is_open(link->data))
            end(link->data);
    }
    if (guard->clients.length >= guard->limits.connections)
        end(g_queue_peek_head(&guard->clients));
}

static void accept_again(evutil_socket_t fd G_GNUC_UNUSED, short events G_GNUC_UNUSED, void *data)
{
    const struct http_guard *guard = data;
    evconnlistener_enable(guard->listener);
}

static struct bufferevent *admit(struct event_base *base, void *data)
{
    struct http_guard *guard = data;
    struct bufferevent *stream = bufferevent_socket_new(base, -1, BEV_OPT_CLOSE_ON_FREE);
    if (!stream)
        return NULL;
    make_room(guard);
    struct client *client = g_new(struct client, 1);
    *client = (struct client){guard, stream, evtimer_new(base, on_deadline, client)};
    g_queue_push_tail(&guard->clients, client);
    bufferevent_incref(stream);
    /* evhttp goes on reading while it writes a reply. */
    bufferevent_setwatermark(stream, EV_READ, 0,
                             2 * (guard->limits.header_bytes + guard->limits.body_bytes));
    evtimer_add(client->deadline, &(struct timeval){.tv_sec = guard->limits.lifetime_s});
    evconnlistener_disable(guard->listener);
    evtimer_add(guard->accept_timer, &(struct timeval){.tv_usec = ACCEPT_EVERY_US});
    return stream;
}

struct http_guard *http_guard_create(struct evhttp *http, struct evconnlistener *listener,
                                     struct http_limits limits)
{
    struct http_guard *guard = g_new(struct http_guard, 1);
    *guard = (struct http_guard){
        .limits = limits,
        .listener = listener,
        .accept_timer = evtimer_new(evconnlistener_get_base(listener), accept_again, guard),
    };
    evhttp_set_max_headers_size(http, (ev_ssize_t)limits.header_bytes);
    evhttp_set_max_body_size(http, (ev_ssize_t)limits.body_bytes);
    evhttp_set_bevcb(http, admit, guard);
    return guard;
}

void http_guard_destroy(struct http_guard *guard)
{
    while (guard->clients.length)
        end(g_queue_peek_head(&guard->clients));
    event_free(guard->accept_timer);
    g_free(guard);
}
