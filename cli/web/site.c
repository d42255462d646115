#include "cli/web/site.h"

#include <errno.h>
#include <event2/buffer.h>
#include <sys/random.h>

#include "cli/base/fields.h"
#include "cli/web/page.h"
#include "lib/filter/filter.h"
#include "lib/http/server.h"

#define TOKEN_BYTES ((size_t)16)
#define HTTP_FORBIDDEN_STATUS 403

struct web_site {
    struct http_server *server;
    struct desk *desk;
    char token[2 * TOKEN_BYTES + 1];
    char *policy;
    GBytes *page;
};

static const char *header_of(struct evhttp_request *request, const char *name)
{
    return evhttp_find_header(evhttp_request_get_input_headers(request), name);
}

/* Against DNS rebinding. The port may be any, since a tunnel's near end can have another. */
static bool is_loopback(const char *host)
{
    return host && g_regex_match_simple("^(localhost|127\\.0\\.0\\.1|\\[::1\\])(:[0-9]{1,5})?\\z",
                                        host, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

/* Browsers send an Origin with every POST, and with no visit. */
static bool is_own_origin(struct evhttp_request *request)
{
    const char *origin = header_of(request, "Origin");
    g_autofree char *own = g_strconcat("http://", header_of(request, "Host"), NULL);
    return origin ? g_ascii_strcasecmp(origin, own) == 0
                  : evhttp_request_get_command(request) != EVHTTP_REQ_POST;
}

/* No cookie holds it: a browser would send that to every other port of localhost. */
static bool has_token(const struct web_site *site, struct evhttp_request *request)
{
    const char *query = evhttp_uri_get_query(evhttp_request_get_evhttp_uri(request));
    if (!query || !g_str_has_prefix(query, "token=") ||
        strlen(query += strlen("token=")) != strlen(site->token))
        return false;
    unsigned difference = 0; /* in a time that tells nothing of where it is */
    for (size_t i = 0; site->token[i]; i++)
        difference |= (unsigned char)(query[i] ^ site->token[i]);
    return difference == 0;
}

static bool admit(const struct web_site *site, struct evhttp_request *request)
{
    struct evkeyvalq *headers = evhttp_request_get_output_headers(request);
    evhttp_add_header(headers, "Content-Security-Policy", site->policy);
    evhttp_add_header(headers, "Referrer-Policy", "same-origin");
    evhttp_add_header(headers, "Cross-Origin-Resource-Policy", "same-origin");
    evhttp_add_header(headers, "Cross-Origin-Opener-Policy", "same-origin");
    const char *refusal =
        !is_loopback(header_of(request, "Host")) ? "This page is served only as localhost. Use the "
                                                   "ssh command that perfctl web printed.\n"
        : !is_own_origin(request)                ? "Only the page itself may ask this.\n"
        : !has_token(site, request)
            ? "The token is missing or old. Open the whole address that perfctl web printed.\n"
            : NULL;
    if (refusal)
        http_reply_text(request, HTTP_FORBIDDEN_STATUS, refusal);
    return !refusal;
}

static void serve_page(struct evhttp_request *request, void *context)
{
    const struct web_site *site = context;
    if (admit(site, request))
        http_reply(request, HTTP_OK, "text/html; charset=utf-8", site->page);
}

static void reply(void *request, GBytes *answer)
{
    http_reply(request, HTTP_OK, "application/json", answer);
}

static json_t *body_of(struct evhttp_request *request)
{
    struct evbuffer *body = evhttp_request_get_input_buffer(request);
    if (evhttp_request_get_command(request) != EVHTTP_REQ_POST || !evbuffer_get_length(body))
        return NULL;
    return json_loadb((const char *)evbuffer_pullup(body, -1), evbuffer_get_length(body), 0, NULL);
}

static void serve_question(struct evhttp_request *request, void *context)
{
    const struct web_site *site = context;
    if (!admit(site, request))
        return;
    json_auto_t *body = body_of(request);
    const struct web_question *question = web_question_named(text_at(body, "question"));
    if (question)
        desk_ask(site->desk, question, json_deep_copy(json_object_get(body, "options")), reply,
                 request);
    else
        http_reply_text(request, HTTP_BADREQUEST,
                        "Expected a POST of {\"question\", \"options\"}, with no NUL in it.\n");
}

static bool make_token(char *token, struct error *err)
{
    unsigned char bytes[TOKEN_BYTES];
    if (getrandom(bytes, sizeof bytes, 0) != (ssize_t)sizeof bytes)
        return error_set(err, ERROR_FAILED, "no random numbers: %s", g_strerror(errno));
    for (size_t i = 0; i < sizeof bytes; i++)
        g_snprintf(token + 2 * i, 3, "%02x", bytes[i]);
    return true;
}

struct web_site *web_site_create(struct event_base *base, struct desk *desk, uint16_t port,
                                 struct error *err)
{
    static const struct http_route routes[] = {{"/", serve_page}, {"/ask", serve_question}, {0}};
    g_autofree struct web_site *site = g_new0(struct web_site, 1);
    /* A reply may have to wait until a long trace has been read. */
    const struct http_limits limits = {.connections = 64,
                                       .lifetime_s = 1800,
                                       .header_bytes = 65536,
                                       .body_bytes = FILTER_BYTES_MAX};
    const struct http_site where = {WEB_HOST, port, limits, routes, site, .takes_posts = true};
    if (!make_token(site->token, err) || !(site->server = http_server_create(base, &where, err)))
        return NULL;
    site->desk = desk;
    site->policy = page_policy(true);
    site->page = page_document(NULL);
    return g_steal_pointer(&site);
}

void web_site_destroy(struct web_site *site)
{
    http_server_destroy(site->server);
    g_bytes_unref(site->page);
    g_free(site->policy);
    g_free(site);
}

uint16_t web_site_port(const struct web_site *site)
{
    return http_server_port(site->server);
}

const char *web_site_token(const struct web_site *site)
{
    return site->token;
}
