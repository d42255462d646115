/* What the program said about itself, below a text report. */
#include "cli/base/fields.h"
#include "cli/base/table.h"
#include "cli/report/report.h"
#include "lib/base/units.h"

/* A key such as the host name can have a value for each of thousands of ranks. */
#define VALUES_PER_KEY_MAX 8

/* Other tools note a hundred things, which would push the report off the screen. */
#define IMPORTED_VALUES_MAX 8

static void add_counter(struct table *table, const json_t *counter)
{
    table_text(table, format_count(number_at(counter, "samples")).text);
    table_text(table, format_number(number_at(counter, "min")).text);
    table_text(table, format_number(number_at(counter, "mean")).text);
    table_text(table, format_number(number_at(counter, "max")).text);
    if (isnan(number_at(counter, "last")) && !isnan(number_at(counter, "last_min")))
        table_textf(table, "%s .. %s", format_number(number_at(counter, "last_min")).text,
                    format_number(number_at(counter, "last_max")).text);
    else
        table_text(table, format_number(number_at(counter, "last")).text);
    table_text(table, text_at(counter, "name"));
}

static void print_counters(const json_t *counters)
{
    static const char *const headings[] = {"SAMPLES", "MIN", "MEAN", "MAX", "LAST"};
    struct table *table = table_create(stdout, OUTPUT_TEXT);
    for (size_t i = 0; i < G_N_ELEMENTS(headings); i++)
        table_column(table, headings[i], TABLE_RIGHT);
    table_column(table, "COUNTER", TABLE_LEFT);
    for (size_t i = 0; i < json_array_size(counters); i++)
        add_counter(table, json_array_get(counters, i));
    putchar('\n');
    table_finish(table);
}

static void print_metadatum(const json_t *item, size_t all_ranks)
{
    const char *key = text_or(item, "key", "");
    const char *value = text_or(item, "value", "");
    const json_t *ranks = json_object_get(item, "ranks");
    size_t count = json_array_size(ranks);
    if (all_ranks == 0 || (count == all_ranks && !json_is_null(json_array_get(ranks, count - 1))))
        output_line(stdout, "  %s = %s", key, value);
    else
        output_line(stdout, "  %s = %s  (%s)", key, value, text_or(item, "ranks_text", ""));
}

static void print_metadata(const json_t *metadata, size_t all_ranks)
{
    puts("\nMetadata:");
    size_t values = 0;
    for (size_t i = 0; i < json_array_size(metadata); i++) {
        const json_t *item = json_array_get(metadata, i);
        const char *key = text_or(item, "key", "");
        if (++values <= VALUES_PER_KEY_MAX)
            print_metadatum(item, all_ranks);
        if (g_strcmp0(text_at(json_array_get(metadata, i + 1), "key"), key) == 0)
            continue;
        if (values > VALUES_PER_KEY_MAX)
            output_line(stdout, "  %s has %s; --json has them all", key,
                        format_plural((double)(values - VALUES_PER_KEY_MAX), "more value").text);
        values = 0;
    }
}

void report_print_annotations(const json_t *result, bool is_wide)
{
    const json_t *counters = json_object_get(result, "counters");
    const json_t *metadata = json_object_get(result, "metadata");
    if (json_array_size(counters))
        print_counters(counters);
    if (json_array_size(metadata) > IMPORTED_VALUES_MAX && !is_wide &&
        text_is(json_object_get(result, "job"), "state", "imported"))
        printf("\nMetadata: %s, which --wide shows.\n",
               format_plural((double)json_array_size(metadata), "value").text);
    else if (json_array_size(metadata))
        print_metadata(metadata, (size_t)integer_at(result, "selected_ranks"));
}
