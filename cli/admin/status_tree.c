#include "cli/admin/status_tree.h"

#include <glib.h>

#include "cli/base/fields.h"
#include "cli/base/output.h"

#define NAMED_MAX 8

static void print_parent(const json_t *parent)
{
    if (!json_is_object(parent))
        return;
    if (flag_at(parent, "connected"))
        output_line(stdout, "  parent       %s at %s", text_or(parent, "host", "-"),
                    text_or(parent, "address", "-"));
    else
        output_line(stdout, "  parent       %s%s", text_or(parent, "trouble", "-"),
                    flag_at(parent, "unsent") ? "; results wait for it" : "");
}

static void print_listener(const json_t *listen)
{
    if (flag_at(listen, "open"))
        output_line(stdout, "  listens on   %s", text_or(listen, "address", "-"));
    if (text_at(listen, "trouble"))
        output_line(stdout, "  %-12s %s", flag_at(listen, "open") ? "last trouble" : "no port",
                    text_at(listen, "trouble"));
}

static void print_hosts(const char *label, const json_t *hosts)
{
    const size_t count = json_array_size(hosts);
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < MIN(count, NAMED_MAX); i++) {
        const json_t *host = json_array_get(hosts, i);
        g_string_append_printf(names, "%s%s", i ? ", " : "", text_or(host, "host", "-"));
        if (text_at(host, "job"))
            g_string_append_printf(names, " (job %s)", text_at(host, "job"));
    }
    if (count > NAMED_MAX)
        g_string_append_printf(names, " and %zu more", count - NAMED_MAX);
    if (count)
        output_line(stdout, "  %-12s %s", label, names->str);
}

void status_print_tree(const json_t *status)
{
    print_parent(json_object_get(status, "parent"));
    print_listener(json_object_get(status, "listen"));
    print_hosts("children", json_object_get(status, "children"));
    print_hosts("lost hosts", json_object_get(status, "lost_hosts"));
}
