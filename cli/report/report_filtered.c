/* The part of a report that tells what filters have kept out of it. */
#include "cli/base/fields.h"
#include "cli/base/table.h"
#include "cli/report/report.h"
#include "lib/base/units.h"

#define NAMES_SHOWN 10

static void add_name(struct table *table, const json_t *name)
{
    table_text(table, format_seconds(number_at(name, "filtered_since_s")).text);
    table_text(table, format_count(number_at(name, "unrecorded_calls")).text);
    table_textf(table, "%s%s", text_or(name, "name", ""), flag_at(name, "has_row") ? " *" : "");
}

void report_print_filtered(const json_t *result, const json_t *request)
{
    const json_t *names = json_object_get(result, "filtered");
    size_t count = json_array_size(names);
    size_t shown = flag_at(request, "wide") ? count : MIN(count, NAMES_SHOWN);
    if (count == 0)
        return;
    if (any_flag(names, "has_row"))
        puts("* marks a region of which a filter has kept some calls out of the figures.");
    putchar('\n');
    struct table *table = table_create(stdout, OUTPUT_TEXT);
    table_column(table, "FILTERED FROM", TABLE_RIGHT);
    table_column(table, "UNRECORDED CALLS", TABLE_RIGHT);
    table_column(table, "NAME", TABLE_LEFT);
    for (size_t i = 0; i < shown; i++)
        add_name(table, json_array_get(names, i));
    table_finish(table);
    if (shown < count)
        printf("(%s; --wide shows all)\n",
               format_plural((double)(count - shown), "more name").text);
    puts("The time of an unrecorded call is in SELF of its caller.");
}
