/* An HTTP server on a libevent loop, for GET, HEAD and POST, with one request to a connection. It
 * knows nothing of what it serves. The program must ignore SIGPIPE. */
#ifndef PERFD_HTTP_SERVER_H
#define PERFD_HTTP_SERVER_H

#include <glib.h>

#include "lib/base/error.h"
#include "lib/http/guard.h"

/* A handler replies at once or later. The request lasts until then, even if its client has gone. */
struct http_route {
    const char *path;
    void (*handle)(struct evhttp_request *request, void *context);
};

struct http_site {
    const char *host; /* a name or an address */
    uint16_t port;
    struct http_limits limits;
    const struct http_route *routes; /* ends with a row that has no path */
    void *context;
    bool takes_posts;
};

/* The error gives only the cause. */
struct http_server *http_server_create(struct event_base *base, const struct http_site *site,
                                       struct error *err);

/* Every request must have had its reply. */
void http_server_destroy(struct http_server *server);

/* The one that it listens on, which the kernel chose if the site's was 0. */
uint16_t http_server_port(const struct http_server *server);

/* `body` is shared, not copied. */
void http_reply(struct evhttp_request *request, int status, const char *type, GBytes *body);
void http_reply_text(struct evhttp_request *request, int status, const char *text);

#endif
