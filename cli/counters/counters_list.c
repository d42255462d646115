/* perfctl counters: what this machine has. */
#include <stdlib.h>

#include "cli/adapters/counter_catalog.h"
#include "cli/base/arguments.h"
#include "cli/base/command.h"
#include "cli/base/fields.h"
#include "cli/counters/counters.h"

#define DESCRIPTION_CHARACTERS 70

static void add_group(struct table *table, const json_t *group)
{
    const json_t *members = json_object_get(group, "counters");
    g_autoptr(GString) working = g_string_new(NULL);
    const char *trouble = NULL;
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(members); i++) {
        const json_t *member = json_array_get(members, i);
        trouble = trouble ? trouble : text_at(member, "unavailable");
        if (!text_at(member, "unavailable"))
            g_string_append_printf(working, "%s%s", count++ ? ", " : "", text_at(member, "name"));
    }
    table_text(table, text_at(group, "name"));
    table_textf(table, "%zu of %zu", count, json_array_size(members));
    table_text(table, count ? working->str : trouble);
}

static void print_groups(const json_t *groups)
{
    struct table *table = table_create(stdout, OUTPUT_TEXT);
    table_column(table, "GROUP", TABLE_LEFT);
    table_column(table, "WORKING", TABLE_RIGHT);
    table_column(table, "WHICH, OR WHY NONE", TABLE_LEFT);
    for (size_t i = 0; i < json_array_size(groups); i++)
        add_group(table, json_array_get(groups, i));
    table_finish(table);
}

static void print_counters(const json_t *counters, bool shows_all)
{
    struct table *table = table_create(stdout, OUTPUT_TEXT);
    table_column(table, "COUNTER", TABLE_LEFT);
    if (shows_all)
        table_column(table, "WORKS", TABLE_LEFT);
    table_column(table, "DESCRIPTION", TABLE_LEFT);
    for (size_t i = 0; i < json_array_size(counters); i++) {
        const json_t *counter = json_array_get(counters, i);
        const char *text = text_or(counter, "description", "");
        g_autofree char *start =
            g_utf8_substring(text, 0, MIN(g_utf8_strlen(text, -1), DESCRIPTION_CHARACTERS));
        table_text(table, text_at(counter, "name"));
        if (shows_all)
            table_text(table, text_at(counter, "unavailable") ? "no" : "yes");
        table_textf(table, "%s%s", start, strlen(start) < strlen(text) ? "..." : "");
    }
    table_finish(table);
}

static void print_papi(const json_t *catalog)
{
    const json_t *components = json_object_get(catalog, "components");
    if (text_at(catalog, "papi"))
        output_line(stdout, "Components of PAPI %s:", text_at(catalog, "papi"));
    else
        output_line(stdout, "No other counters: %s.", text_at(catalog, "papi_unavailable"));
    for (size_t i = 0; i < json_array_size(components); i++) {
        const json_t *component = json_array_get(components, i);
        const bool is_sde = text_is(component, "name", "sde");
        output_line(stdout, "  %s: %s", text_at(component, "name"),
                    is_sde ? "for programs that define events, as sde:::LIBRARY::EVENT"
                           : text_or(component, "unavailable", "enabled"));
    }
}

static void print_text(const json_t *catalog, bool shows_all)
{
    print_groups(json_object_get(catalog, "groups"));
    putchar('\n');
    print_counters(json_object_get(catalog, "counters"), shows_all);
    putchar('\n');
    print_papi(catalog);
    if (!shows_all && text_at(catalog, "papi"))
        puts("--all adds the other native events, and what does not work here.");
}

static void keep_working(json_t *counters)
{
    for (size_t i = json_array_size(counters); i-- > 0;)
        if (text_at(json_array_get(counters, i), "unavailable"))
            json_array_remove(counters, i);
}

int counters_list(const struct usage *usage, char **argv)
{
    static const char *const keys[] = {"name", "component", "unavailable", "description", NULL};
    gboolean shows_all = FALSE;
    const GOptionEntry entries[] = {{"all", 0, 0, G_OPTION_ARG_NONE, &shows_all,
                                     "also native events, and unavailable counters", NULL},
                                    {0}};
    struct arguments arguments;
    if (!arguments_parse(&arguments, usage, entries, argv))
        return EXIT_USAGE;
    json_auto_t *catalog = counter_catalog(shows_all);
    if (!shows_all)
        keep_working(json_object_get(catalog, "counters"));
    if (arguments.format == OUTPUT_TEXT)
        print_text(catalog, shows_all);
    else if (arguments.format == OUTPUT_CSV)
        table_print_csv(json_object_get(catalog, "counters"), keys);
    else
        output_json(catalog);
    arguments_clear(&arguments);
    return EXIT_SUCCESS;
}
