#include "daemon/link/tcp.h"

#include <glib.h>
#include <netdb.h>
#include <unistd.h>

#include "schema/link.h"

/* Senders keep to windows of their own, far below this. It lets the longest frame through. */
#define QUEUED_TO_SEND 16384
#define QUEUED_TO_READ 1024
#define CURVE_OVERHEAD_MAX 1024

bool tcp_set_limits(struct plug *plug)
{
    const int64_t size_max = LINK_PART_MAX + CURVE_OVERHEAD_MAX;
    return zmq_setsockopt(plug->socket, ZMQ_MAXMSGSIZE, &size_max, sizeof size_max) == 0 &&
           plug_set(plug, ZMQ_SNDHWM, QUEUED_TO_SEND) &&
           plug_set(plug, ZMQ_RCVHWM, QUEUED_TO_READ) &&
           plug_set(plug, ZMQ_HANDSHAKE_IVL, 3 * LINK_SILENCE_MS) &&
           plug_set(plug, ZMQ_TCP_MAXRT, LINK_SILENCE_MS) && plug_set(plug, ZMQ_TCP_KEEPALIVE, 1) &&
           plug_set(plug, ZMQ_TCP_KEEPALIVE_IDLE, 30) &&
           plug_set(plug, ZMQ_TCP_KEEPALIVE_INTVL, 10);
}

char *tcp_address(const char *host, unsigned port)
{
    return strchr(host, ':') ? g_strdup_printf("[%s]:%u", host, port)
                             : g_strdup_printf("%s:%u", host, port);
}

static int listen_at(const struct addrinfo *place, unsigned short *port, const char **why)
{
    const int yes = 1, no = 0;
    struct sockaddr_in6 bound = {0}; /* the port is at one place in both families */
    socklen_t size = sizeof bound;
    const int fd = socket(place->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes) == 0 &&
        (place->ai_family != AF_INET6 ||
         setsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &no, sizeof no) == 0) &&
        bind(fd, place->ai_addr, place->ai_addrlen) == 0 && listen(fd, SOMAXCONN) == 0 &&
        getsockname(fd, (struct sockaddr *)&bound, &size) == 0) {
        *port = ntohs(bound.sin6_port);
        return fd;
    }
    *why = g_strerror(errno);
    if (fd >= 0)
        close(fd);
    return -1;
}

static int listen_in(int family, const char *host, unsigned short *port, const char **why)
{
    struct addrinfo *places;
    const struct addrinfo hints = {AI_PASSIVE | AI_NUMERICSERV, family, .ai_socktype = SOCK_STREAM};
    g_autofree char *service = g_strdup_printf("%u", *port);
    const int failure = getaddrinfo(host, service, &hints, &places);
    if (failure) {
        *why = gai_strerror(failure);
        return -1;
    }
    const int fd = listen_at(places, port, why);
    freeaddrinfo(places);
    return fd;
}

/* A name stands for its IPv4 address, as it does for the children that connect to it. */
int tcp_listen(const char *host, unsigned short *port, const char **why)
{
    if (!g_str_equal(host, "*"))
        return listen_in(strchr(host, ':') ? AF_INET6 : AF_INET, host, port, why);
    const int fd = listen_in(AF_INET6, NULL, port, why);
    return fd >= 0 ? fd : listen_in(AF_INET, NULL, port, why);
}
