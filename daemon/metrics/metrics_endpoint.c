#include "daemon/metrics/metrics_endpoint.h"

#include "daemon/base/log.h"
#include "daemon/base/workers.h"
#include "daemon/metrics/metrics_page.h"
#include "lib/http/server.h"
#include "lib/prometheus/exposition.h"

#define CONNECTIONS_MAX 32
#define CONNECTION_S 30
#define HEADER_BYTES_MAX 8192
#define WAITERS_MAX 256

/* A page is served again for this many times the CPU time that it took, within these bounds. */
#define REUSE_FACTOR 50
#define REUSE_MIN_US 500000
#define REUSE_MAX_US 30000000

struct metrics_endpoint {
    struct daemon *daemon;
    struct http_server *server;
    struct workers *worker;
    GPtrArray *waiters; /* struct evhttp_request */
    GBytes *text;
    int64_t stale_us; /* monotonic */
};

struct making {
    struct metrics_endpoint *endpoint;
    struct metrics_page *page;
    GBytes *text;
    int64_t cpu_us;
};

static void make(void *data)
{
    struct making *making = data;
    const int64_t before_us = workers_cpu_us();
    making->text = metrics_page_finish(making->page);
    making->cpu_us = workers_cpu_us() - before_us;
}

static void hand_out(void *data)
{
    g_autofree struct making *making = data;
    struct metrics_endpoint *endpoint = making->endpoint;
    g_bytes_unref(endpoint->text);
    endpoint->text = making->text;
    endpoint->stale_us =
        g_get_monotonic_time() + CLAMP(making->cpu_us * REUSE_FACTOR, REUSE_MIN_US, REUSE_MAX_US);
    while (endpoint->waiters->len)
        http_reply(g_ptr_array_remove_index_fast(endpoint->waiters, 0), HTTP_OK, EXPOSITION_TYPE,
                   endpoint->text);
}

static void serve_metrics(struct evhttp_request *request, void *context)
{
    struct metrics_endpoint *endpoint = context;
    if (g_get_monotonic_time() < endpoint->stale_us)
        http_reply(request, HTTP_OK, EXPOSITION_TYPE, endpoint->text);
    else if (endpoint->waiters->len == WAITERS_MAX)
        http_reply_text(request, HTTP_SERVUNAVAIL, "Too many are waiting for the metrics.\n");
    else
        g_ptr_array_add(endpoint->waiters, request);
    if (!endpoint->waiters->len || workers_are_busy(endpoint->worker))
        return;
    struct making *making = g_new(struct making, 1);
    *making = (struct making){.endpoint = endpoint, .page = metrics_page_begin(endpoint->daemon)};
    workers_submit(endpoint->worker, make, hand_out, making);
}

static void serve_front(struct evhttp_request *request, void *context G_GNUC_UNUSED)
{
    http_reply_text(request, HTTP_OK, "This is perfd. Its metrics are at /metrics.\n");
}

static bool start(struct metrics_endpoint *endpoint, const char *address, struct error *err)
{
    static const struct http_route routes[] = {
        {"/metrics", serve_metrics}, {"/", serve_front}, {0}};
    g_autofree char *host = NULL;
    struct http_site site = {.limits = {CONNECTIONS_MAX, CONNECTION_S, HEADER_BYTES_MAX, 0},
                             .routes = routes,
                             .context = endpoint};
    config_split_address(address, &host, &site.port);
    site.host = host;
    if (!(endpoint->worker = workers_create(endpoint->daemon->base, 1, 1)))
        return error_set(err, ERROR_FAILED, "cannot start a thread; see `ulimit -u`");
    endpoint->server = http_server_create(endpoint->daemon->base, &site, err);
    return endpoint->server != NULL;
}

struct metrics_endpoint *metrics_endpoint_create(struct daemon *daemon)
{
    struct error err;
    const char *address = daemon->config->metrics_listen;
    if (!address)
        return NULL;
    struct metrics_endpoint *endpoint = g_new(struct metrics_endpoint, 1);
    *endpoint = (struct metrics_endpoint){.daemon = daemon, .waiters = g_ptr_array_new()};
    if (start(endpoint, address, &err)) {
        log_info("serving metrics at http://%s/metrics", address);
        return endpoint;
    }
    log_error("metrics-listen: cannot listen on %s: %s; going on without metrics", address,
              err.message);
    metrics_endpoint_destroy(endpoint);
    return NULL;
}

void metrics_endpoint_stop(struct metrics_endpoint *endpoint)
{
    if (!endpoint)
        return;
    while (endpoint->waiters->len)
        http_reply_text(g_ptr_array_remove_index_fast(endpoint->waiters, 0), HTTP_SERVUNAVAIL,
                        "The daemon is stopping.\n");
    g_clear_pointer(&endpoint->server, http_server_destroy);
}

bool metrics_endpoint_is_busy(const struct metrics_endpoint *endpoint)
{
    return endpoint && workers_are_busy(endpoint->worker);
}

void metrics_endpoint_destroy(struct metrics_endpoint *endpoint)
{
    if (!endpoint)
        return;
    metrics_endpoint_stop(endpoint);
    workers_destroy(endpoint->worker);
    g_ptr_array_unref(endpoint->waiters);
    g_bytes_unref(endpoint->text);
    g_free(endpoint);
}
