#include "daemon/link/plug.h"

#include "daemon/base/state.h"
#include "daemon/base/zmq_parts.h"

#define TURN_US 10000

void plug_recheck(struct plug *plug)
{
    if (!evtimer_pending(plug->next_turn, NULL))
        timer_start(plug->next_turn, 0);
}

bool plug_drain(struct plug *plug)
{
    const int64_t end_us = g_get_monotonic_time() + TURN_US;
    while (plug->read(plug->context)) {
        if (g_get_monotonic_time() > end_us) {
            plug_recheck(plug);
            return false;
        }
    }
    return true;
}

static void on_readable(evutil_socket_t fd G_GNUC_UNUSED, short events G_GNUC_UNUSED, void *plug)
{
    plug_drain(plug);
}

bool plug_set(struct plug *plug, int option, int value)
{
    return zmq_setsockopt(plug->socket, option, &value, sizeof value) == 0;
}

bool plug_open(struct plug *plug, struct event_base *base, void *zmq, int type, plug_reader read,
               void *context)
{
    int fd;
    size_t size = sizeof fd;
    *plug = (struct plug){zmq ? zmq_socket(zmq, type) : NULL, .read = read, .context = context};
    if (!plug->socket || !plug_set(plug, ZMQ_LINGER, 0) ||
        zmq_getsockopt(plug->socket, ZMQ_FD, &fd, &size) != 0)
        return false;
    plug->readable = event_new(base, fd, EV_READ | EV_PERSIST, on_readable, plug);
    plug->next_turn = evtimer_new(base, on_readable, plug);
    event_add(plug->readable, NULL);
    plug_recheck(plug);
    return true;
}

const char *plug_failure(void)
{
    return zmq_has("curve") ? zmq_strerror(errno) : "this libzmq was built without CURVE";
}

void plug_close(struct plug *plug)
{
    g_clear_pointer(&plug->readable, event_free);
    g_clear_pointer(&plug->next_turn, event_free);
    if (plug->socket)
        zmq_close(g_steal_pointer(&plug->socket));
}

bool plug_watch(struct plug *monitor, struct plug *watched, void *zmq, int events, plug_reader read)
{
    g_autofree char *random = g_uuid_string_random();
    g_autofree char *name = g_strconcat("inproc://", random, NULL);
    return zmq_socket_monitor(watched->socket, name, events) == 0 &&
           plug_open(monitor, event_get_base(watched->readable), zmq, ZMQ_PAIR, read,
                     watched->context) &&
           plug_set(monitor, ZMQ_RCVHWM, 0) && zmq_connect(monitor->socket, name) == 0;
}

/* libzmq's thread would block on an event for a monitor that has gone. */
void plug_close_watched(struct plug *watched, struct plug *monitor)
{
    if (watched->socket)
        zmq_socket_monitor(watched->socket, NULL, 0);
    plug_close(watched);
    plug_close(monitor);
}

int plug_next_event(struct plug *monitor)
{
    uint16_t event = 0;
    if (part_receive(monitor->socket, &event, sizeof event) < 0)
        return 0;
    part_receive(monitor->socket, NULL, 0); /* the address */
    return event;
}
