#include "daemon/link/link.h"

#include <unistd.h>

#include "daemon/base/log.h"
#include "daemon/link/listener.h"
#include "daemon/link/tcp.h"
#include "daemon/link/ticket.h"
#include "daemon/link/uplink.h"
#include "lib/base/text.h"

#define LISTEN_AGAIN_MS 2000

struct link {
    struct daemon *daemon;
    struct uplink *uplink;
    struct listener *listener;
    struct event *listen_timer;
    char *parent_name; /* NULL for a root */
    char *ticket_token;
    char *parent_fault, *listen_fault; /* why there is no uplink, or no listener */
    struct peer *parent;
    int64_t lost_us;
    bool has_had_parent;
    GPtrArray *children;
};

static bool is_set(const char *value, const char *key, const char *needed_by, struct error *err)
{
    return value || error_set(err, ERROR_INVALID, "`%s` needs `%s = FILE` too; see perfctl keygen",
                              needed_by, key);
}

static bool read_parent_keys(const struct config *config, struct uplink_plan *plan,
                             struct error *err)
{
    return is_set(config->key, "key", "parent", err) &&
           is_set(config->parent_key, "parent-key", "parent", err) &&
           key_pair_read(config->key, &plan->keys, err) &&
           key_read_public(config->parent_key, &plan->parent_key, err);
}

static bool read_own_keys(const struct config *config, struct key_pair *keys, struct error *err)
{
    return is_set(config->key, "key", "listen", err) &&
           is_set(config->allowed_keys, "allowed-keys", "listen", err) &&
           key_pair_read(config->key, keys, err);
}

bool link_check(const struct config *config, struct error *err)
{
    struct uplink_plan plan;
    g_autoptr(GArray) allowed = g_array_new(FALSE, FALSE, sizeof(struct key));
    return (!config->parent || read_parent_keys(config, &plan, err)) &&
           (!config->listen || (read_own_keys(config, &plan.keys, err) &&
                                keys_read_public(config->allowed_keys, allowed, err)));
}

static bool follow_ticket(struct link *link, const char *text, struct error *err)
{
    struct ticket ticket;
    const bool is_read = ticket_read(&ticket, text, err);
    if (is_read) {
        g_auto(GStrv) addresses = g_new0(char *, g_strv_length(ticket.hosts) + 1);
        for (size_t i = 0; ticket.hosts[i]; i++)
            addresses[i] = tcp_address(ticket.hosts[i], ticket.port);
        link->parent_name = g_strjoinv(" or ", addresses);
        link->ticket_token = g_strdup(ticket.token);
        link->uplink = uplink_open(
            link->daemon, &(struct uplink_plan){addresses, ticket.root.public, ticket.nodes,
                                                LINK_TICKET_VARIABLE, LINK_TICKET_VARIABLE});
    }
    ticket_clear(&ticket);
    return is_read;
}

static bool follow_config(struct link *link, const struct config *config, struct error *err)
{
    char *addresses[] = {config->parent, NULL};
    struct uplink_plan plan = {addresses, .parent_key_name = config->parent_key,
                               .key_name = config->key};
    link->parent_name = g_strdup(config->parent);
    if (!read_parent_keys(config, &plan, err))
        return false;
    link->uplink = uplink_open(link->daemon, &plan);
    return true;
}

static void find_parent(struct link *link, const struct config *config)
{
    struct error err;
    const char *ticket = link->daemon->is_system ? NULL : g_getenv(LINK_TICKET_VARIABLE);
    if (ticket && ticket[0]) {
        if (!follow_ticket(link, ticket, &err))
            link->parent_fault =
                g_strdup_printf(LINK_TICKET_VARIABLE " is not used: %s", err.message);
    } else if (config->parent && !follow_config(link, config, &err)) {
        link->parent_fault =
            g_strdup_printf("cannot reach the parent %s: %s", config->parent, err.message);
    }
    if (link->parent_fault)
        log_error("%s; monitoring on this host goes on", link->parent_fault);
}

static struct listener *listen_as_told(struct daemon *daemon, const struct config *config,
                                       struct error *err)
{
    struct key_pair keys;
    g_autofree char *host = NULL;
    struct listener_plan plan = {.keys_file = config->allowed_keys};
    config_split_address(config->listen, &host, &plan.port);
    if (!read_own_keys(config, &keys, err))
        return NULL;
    plan.host = host;
    plan.secret = keys.secret;
    return listener_open(daemon, &plan, err);
}

/* At boot the address may not exist yet. */
static void try_to_listen(evutil_socket_t fd G_GNUC_UNUSED, short events G_GNUC_UNUSED, void *data)
{
    struct link *link = data;
    struct error err;
    g_autofree char *before = g_steal_pointer(&link->listen_fault);
    if ((link->listener = listen_as_told(link->daemon, link->daemon->config, &err)))
        return;
    link->listen_fault = g_strdup(err.message);
    if (g_strcmp0(before, err.message) != 0)
        log_error("no child can connect: %s; monitoring on this host goes on", err.message);
    timer_start(link->listen_timer, LISTEN_AGAIN_MS);
}

struct link *link_create(struct daemon *daemon)
{
    const struct config *config = daemon->config;
    struct link *link = g_new(struct link, 1);
    *link = (struct link){daemon, .lost_us = g_get_monotonic_time(), .children = g_ptr_array_new()};
    find_parent(link, config);
    link->listen_timer = evtimer_new(daemon->base, try_to_listen, link);
    if (config->listen)
        try_to_listen(-1, 0, link);
    return link;
}

void link_stop(struct link *link)
{
    if (!link)
        return;
    g_clear_pointer(&link->listen_timer, event_free);
    g_clear_pointer(&link->listener, listener_close);
    if (link->uplink && !link->parent_fault)
        link->parent_fault = g_strdup("the daemon is stopping");
    g_clear_pointer(&link->uplink, uplink_close);
}

void link_destroy(struct link *link)
{
    if (!link)
        return;
    link_stop(link);
    g_ptr_array_unref(link->children);
    g_free(link->parent_name);
    g_free(link->ticket_token);
    g_free(link->parent_fault);
    g_free(link->listen_fault);
    g_free(link);
}

bool link_has_parent(const struct link *link)
{
    return link->parent_name != NULL;
}

struct peer *link_parent(const struct link *link)
{
    return link->parent && !link->parent->ending ? link->parent : NULL;
}

bool link_relays(const struct link *link, uid_t uid, const char *token)
{
    if (!link->ticket_token)
        return link_has_parent(link);
    return uid == geteuid() && (!token || g_str_equal(token, link->ticket_token));
}

const char *link_parent_name(const struct link *link)
{
    return link->parent_name;
}

const char *link_parent_trouble(const struct link *link)
{
    return link->uplink ? uplink_trouble(link->uplink) : link->parent_fault;
}

int64_t link_parent_lost_us(const struct link *link)
{
    return link->parent ? g_get_monotonic_time() : link->lost_us;
}

const GPtrArray *link_children(const struct link *link)
{
    return link->children;
}

void link_note_up(struct peer *peer)
{
    struct link *link = peer->daemon->link;
    link->has_had_parent |= peer->is_parent;
    if (peer->is_parent)
        link->parent = peer;
    else
        g_ptr_array_add(link->children, peer);
    log_line("connected to the %s %s at %s", peer->is_parent ? "parent" : "child", peer->host,
             peer->address);
}

void link_note_down(struct peer *peer)
{
    struct link *link = peer->daemon->link;
    if (peer->is_parent) {
        link->parent = NULL;
        link->lost_us = g_get_monotonic_time();
    } else {
        g_ptr_array_remove(link->children, peer);
        log_line("the child %s at %s has gone: %s", peer->host, peer->address, peer->ending);
    }
}

static json_t *parent_status(const struct link *link)
{
    const struct peer *parent = link_parent(link);
    if (!link->parent_name && !link->parent_fault)
        return json_null();
    return json_pack(
        "{so so sb sb so}", "address", text_json(parent ? parent->address : link->parent_name),
        "host", text_json(parent ? parent->host : NULL), "connected", parent != NULL,
        "was_connected", link->has_had_parent, "trouble", text_json(link_parent_trouble(link)));
}

static json_t *listen_status(const struct link *link)
{
    const char *address = link->daemon->config->listen;
    const char *trouble = link->listener ? listener_trouble(link->listener) : link->listen_fault;
    return address ? json_pack("{so sb so}", "address", text_json(address), "open",
                               link->listener != NULL, "trouble", text_json(trouble))
                   : json_null();
}

void link_status(const struct link *link, uid_t uid, json_t *status)
{
    json_t *children = json_array();
    for (guint i = 0; i < link->children->len; i++) {
        const struct peer *child = link->children->pdata[i];
        if (!child->grant.token || child->grant.uid == uid)
            json_array_append_new(children, json_pack("{so so}", "host", text_json(child->host),
                                                      "address", text_json(child->address)));
    }
    json_object_set_new(status, "parent", parent_status(link));
    json_object_set_new(status, "listen", listen_status(link));
    json_object_set_new(status, "children", children);
}
