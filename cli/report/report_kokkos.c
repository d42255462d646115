#include "cli/report/report_kokkos.h"

#include <glib.h>

#include "cli/base/fields.h"
#include "cli/base/table.h"
#include "lib/base/units.h"
#include "schema/kokkos.h"

#define HEADINGS_MAX 6
#define OPTION_PREFIX "KOKKOS_ENABLE_"

struct row {
    const json_t *counter;
    const char *label; /* its name without the prefix */
    const char *what;
    const json_t *counters;
};

static const json_t *allocations_of(const struct row *space)
{
    g_autofree char *name = g_strconcat(KOKKOS_BYTES_ALLOCATED, space->label, NULL);
    for (size_t i = 0; i < json_array_size(space->counters); i++)
        if (text_is(json_array_get(space->counters, i), "name", name))
            return json_array_get(space->counters, i);
    return NULL;
}

static void add_space(struct table *table, const struct row *row)
{
    const json_t *allocations = allocations_of(row);
    const double least = number_at(row->counter, "last_min");
    const double most = number_at(row->counter, "last_max");
    table_text(table, format_bytes(number_at(row->counter, "max")).text);
    if (least < most)
        table_textf(table, "%s .. %s", format_bytes(least).text, format_bytes(most).text);
    else
        table_text(table, format_bytes(most).text);
    table_text(table, format_count(number_at(allocations, "samples")).text);
    table_text(table, format_bytes(number_at(allocations, "sum")).text);
    table_text(table, format_bytes(number_at(allocations, "max")).text);
    table_text(table, row->label);
}

static void add_section(struct table *table, const struct row *row)
{
    table_text(table, format_seconds(number_at(row->counter, "sum")).text);
    table_text(table, format_count(number_at(row->counter, "samples")).text);
    table_text(table, format_seconds(number_at(row->counter, "min")).text);
    table_text(table, format_seconds(number_at(row->counter, "max")).text);
    table_text(table, row->label);
}

static void add_event(struct table *table, const struct row *row)
{
    table_text(table, format_count(number_at(row->counter, "samples")).text);
    table_textf(table, "%s%s", row->what, row->label);
}

static const struct layout {
    const char *figures[HEADINGS_MAX];
    const char *subject;
    void (*add)(struct table *table, const struct row *row);
} layouts[] = {
    {{"PEAK/RANK", "IN USE/RANK", "ALLOCATIONS", "ALLOCATED", "LARGEST"},
     "KOKKOS SPACE",
     add_space},
    {{"TOTAL", "RUNS", "SHORTEST", "LONGEST"}, "KOKKOS SECTION", add_section},
    {{"COUNT"}, "KOKKOS EVENT", add_event},
};

static const struct family {
    const char *prefix;
    const struct layout *layout;
    const char *what;
} families[] = {
    {KOKKOS_BYTES_IN_USE, &layouts[0], ""},
    {KOKKOS_BYTES_ALLOCATED, NULL, ""},
    {KOKKOS_SECTION_S, &layouts[1], ""},
    {KOKKOS_EVENT, &layouts[2], ""},
    {KOKKOS_SYNC_DEVICE, &layouts[2], "DualView sync to device: "},
    {KOKKOS_SYNC_HOST, &layouts[2], "DualView sync to host: "},
    {KOKKOS_MODIFY_DEVICE, &layouts[2], "DualView modify on device: "},
    {KOKKOS_MODIFY_HOST, &layouts[2], "DualView modify on host: "},
};

static const struct family *family_of(const json_t *counter)
{
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++)
        if (g_str_has_prefix(text_or(counter, "name", ""), families[i].prefix))
            return &families[i];
    return NULL;
}

static struct table *start_table(const struct layout *layout)
{
    struct table *table = table_create(stdout, OUTPUT_TEXT);
    for (const char *const *heading = layout->figures; *heading; heading++)
        table_column(table, *heading, TABLE_RIGHT);
    table_column(table, layout->subject, TABLE_LEFT);
    putchar('\n');
    return table;
}

static void print_table(const struct layout *layout, const json_t *counters)
{
    struct table *table = NULL;
    for (size_t i = 0; i < json_array_size(counters); i++) {
        const json_t *counter = json_array_get(counters, i);
        const struct family *family = family_of(counter);
        if (!family || family->layout != layout)
            continue;
        if (!table)
            table = start_table(layout);
        const char *label = text_at(counter, "name") + strlen(family->prefix);
        layout->add(table, &(struct row){counter, label, family->what, counters});
    }
    if (table)
        table_finish(table);
}

static json_t *other_counters(const json_t *counters)
{
    json_t *rest = json_array();
    for (size_t i = 0; i < json_array_size(counters); i++)
        if (!family_of(json_array_get(counters, i)))
            json_array_append(rest, json_array_get(counters, i));
    return rest;
}

static bool is_build_option(const json_t *item, size_t all_ranks)
{
    return g_str_has_prefix(text_or(item, "key", ""), OPTION_PREFIX) &&
           (text_is(item, "value", "yes") || text_is(item, "value", "no")) &&
           json_array_size(json_object_get(item, "ranks")) == all_ranks;
}

/* Kokkos declares dozens of build options, which would push the report off the screen. */
static json_t *fold_build_options(const json_t *metadata, size_t all_ranks)
{
    json_t *folded = json_array(), *line = NULL;
    g_autoptr(GString) enabled = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(metadata); i++) {
        json_t *item = json_array_get(metadata, i);
        if (!is_build_option(item, all_ranks)) {
            json_array_append(folded, item);
        } else if (text_is(item, "value", "yes")) {
            if (!line)
                json_array_append_new(folded, line = json_copy(item));
            g_string_append_printf(enabled, " %s", text_at(item, "key") + strlen(OPTION_PREFIX));
        }
    }
    if (line) {
        json_object_set_new(line, "key", json_string(OPTION_PREFIX "*"));
        json_object_set_new(line, "value", json_string(enabled->str + 1));
    }
    return folded;
}

json_t *report_print_kokkos(const json_t *result)
{
    const json_t *counters = json_object_get(result, "counters");
    for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++)
        print_table(&layouts[i], counters);
    json_t *rest = json_copy((json_t *)result);
    json_object_set_new(rest, "counters", other_counters(counters));
    json_object_set_new(rest, "metadata",
                        fold_build_options(json_object_get(result, "metadata"),
                                           (size_t)integer_at(result, "selected_ranks")));
    return rest;
}
