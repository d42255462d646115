#include "daemon/link/ticket.h"

#include <ifaddrs.h>
#include <net/if.h>
#include <netdb.h>

#include "lib/base/heap_writer.h"
#include "lib/keys/key_maker.h"

#define PREFIX "perfd1."
#define HOSTS_MAX 16

static bool is_reachable(const struct ifaddrs *entry, int family)
{
    const struct sockaddr_in6 *six = (const struct sockaddr_in6 *)entry->ifa_addr;
    return six && six->sin6_family == family && entry->ifa_flags & IFF_UP &&
           !(entry->ifa_flags & IFF_LOOPBACK) &&
           (family == AF_INET || !IN6_IS_ADDR_LINKLOCAL(&six->sin6_addr));
}

static void add_addresses(GPtrArray *hosts, const struct ifaddrs *entry, int family)
{
    char text[NI_MAXHOST];
    const socklen_t size =
        family == AF_INET ? sizeof(struct sockaddr_in) : sizeof(struct sockaddr_in6);
    for (; entry && hosts->len < HOSTS_MAX; entry = entry->ifa_next)
        if (is_reachable(entry, family) &&
            getnameinfo(entry->ifa_addr, size, text, sizeof text, NULL, 0, NI_NUMERICHOST) == 0)
            g_ptr_array_add(hosts, g_strdup(text));
}

/* Which network the nodes share with this host is not known, so they try each. */
static char **addresses_of(const char *bound)
{
    struct ifaddrs *entries;
    GPtrArray *hosts = g_ptr_array_new();
    if (!g_str_equal(bound, "*")) {
        g_ptr_array_add(hosts, g_strdup(bound));
    } else if (getifaddrs(&entries) == 0) {
        add_addresses(hosts, entries, AF_INET);
        add_addresses(hosts, entries, AF_INET6);
        freeifaddrs(entries);
    }
    if (hosts->len == 0)
        g_ptr_array_add(hosts, g_strdup("127.0.0.1"));
    g_ptr_array_add(hosts, NULL);
    return (char **)g_ptr_array_free(hosts, FALSE);
}

bool ticket_make(struct ticket *ticket, const char *token, const char *bound, struct error *err)
{
    *ticket = (struct ticket){g_strdup(token), g_strdup(bound), .hosts = addresses_of(bound)};
    return key_pair_make(&ticket->root, err) && key_pair_make(&ticket->nodes, err);
}

char *ticket_text(const struct ticket *ticket)
{
    struct wire_writer writer = heap_writer();
    g_autofree char *hosts = g_strjoinv(",", ticket->hosts);
    wire_put_string(&writer, ticket->token);
    wire_put_string(&writer, ticket->bound);
    wire_put_uint(&writer, ticket->port);
    wire_put_string(&writer, hosts);
    wire_put_uint(&writer, sizeof ticket->root + sizeof ticket->nodes);
    wire_put_bytes(&writer, &ticket->root, sizeof ticket->root);
    wire_put_bytes(&writer, &ticket->nodes, sizeof ticket->nodes);
    g_autoptr(GBytes) bytes = heap_writer_finish(&writer);
    g_autofree char *word = g_base64_encode(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    word[strcspn(word, "=")] = '\0';
    return g_strconcat(PREFIX, g_strdelimit(g_strdelimit(word, "+", '-'), "/", '_'), NULL);
}

static char *get_text(struct wire_reader *reader)
{
    const struct wire_string string = wire_get_string(reader);
    reader->failed |= string.length == 0;
    return g_strndup(string.text, string.length);
}

static bool read_fields(struct ticket *ticket, struct wire_reader reader)
{
    ticket->token = get_text(&reader);
    ticket->bound = get_text(&reader);
    ticket->port = (uint16_t)wire_get_uint(&reader);
    g_autofree char *hosts = get_text(&reader);
    ticket->hosts = g_strsplit(hosts, ",", HOSTS_MAX);
    const struct wire_string keys = wire_get_string(&reader);
    if (reader.failed || !ticket->hosts[0] || keys.length != 2 * sizeof ticket->root)
        return false;
    memcpy(&ticket->root, keys.text, sizeof ticket->root);
    memcpy(&ticket->nodes, keys.text + sizeof ticket->root, sizeof ticket->nodes);
    return true;
}

bool ticket_read(struct ticket *ticket, const char *text, struct error *err)
{
    *ticket = (struct ticket){0};
    if (!g_str_has_prefix(text, PREFIX))
        return error_set(err, ERROR_INVALID, "it is not a ticket of this release of perfd");
    gsize size;
    text += strlen(PREFIX);
    g_autofree char *word = g_strconcat(text, &"==="[(strlen(text) + 3) % 4], NULL);
    g_autofree void *bytes =
        g_base64_decode(g_strdelimit(g_strdelimit(word, "-", '+'), "_", '/'), &size);
    return read_fields(ticket, wire_reader_over(bytes, size)) ||
           error_set(err, ERROR_INVALID, "the ticket is damaged, or cut short");
}

void ticket_clear(struct ticket *ticket)
{
    g_free(ticket->token);
    g_free(ticket->bound);
    g_strfreev(ticket->hosts);
    *ticket = (struct ticket){0};
}
