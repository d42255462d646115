/* Bounds what clients can take of a program whose loop has other work: how many connect, how often,
 * and for how long. evhttp alone has only a timeout, which each byte starts anew. */
#ifndef PERFD_HTTP_GUARD_H
#define PERFD_HTTP_GUARD_H

#include <event2/http.h>
#include <event2/listener.h>

struct http_limits {
    unsigned connections; /* one more ends the oldest, so that slow clients keep nobody out */
    unsigned lifetime_s;  /* of a connection */
    size_t header_bytes;
    size_t body_bytes; /* of a request */
};

struct http_guard *http_guard_create(struct evhttp *http, struct evconnlistener *listener,
                                     struct http_limits limits);

/* After evhttp_free. */
void http_guard_destroy(struct http_guard *guard);

#endif
