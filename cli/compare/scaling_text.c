#include "cli/compare/scaling_text.h"

#include <glib.h>

#include "cli/base/fields.h"
#include "cli/base/phrases.h"
#include "cli/base/table.h"
#include "lib/analysis/compare/scaling.h"
#include "lib/base/units.h"

/* Of the largest size's time. A region that loses less is left out, unless all are asked for. */
#define LOSS_MIN 0.005

/* The sizes whose efficiency has a column. */
#define COLUMNS_MAX 5

static const json_t *last_of(const json_t *array)
{
    return json_array_get(array, json_array_size(array) - 1);
}

static void add_size(struct table *table, const json_t *size, bool has_repeats)
{
    table_text(table, format_number(number_at(size, "resources")).text);
    table_textf(table, "%s x %s", format_count(number_at(size, "ranks")).text,
                format_number(number_at(size, "threads_per_rank")).text);
    table_text(table, format_seconds(number_at(size, "time_s")).text);
    if (has_repeats) {
        table_integer(table, integer_at(size, "runs"));
        if (integer_at(size, "runs") > 1)
            table_textf(table, "%s..%s", format_seconds(number_at(size, "min_s")).text,
                        format_seconds(number_at(size, "max_s")).text);
        else
            table_text(table, NULL);
    }
    table_text(table, format_ratio(number_at(size, "speedup")).text);
    table_text(table, format_share(number_at(size, "efficiency")).text);
    table_text(table, format_change(number_at(size, "lost_s")).text);
}

static void print_sizes(const json_t *sizes)
{
    bool has_repeats = false;
    for (size_t i = 0; i < json_array_size(sizes); i++)
        has_repeats |= integer_at(json_array_get(sizes, i), "runs") > 1;
    struct table *table = table_create(stdout, OUTPUT_TEXT);
    table_column(table, "SIZE", TABLE_RIGHT);
    table_column(table, "RANKS x THREADS", TABLE_RIGHT);
    table_column(table, has_repeats ? "MEDIAN" : "WALL", TABLE_RIGHT);
    if (has_repeats) {
        table_column(table, "RUNS", TABLE_RIGHT);
        table_column(table, "MIN..MAX", TABLE_RIGHT);
    }
    table_column(table, "SPEED-UP", TABLE_RIGHT);
    table_column(table, "EFFICIENCY", TABLE_RIGHT);
    table_column(table, "LOST", TABLE_RIGHT);
    for (size_t i = 0; i < json_array_size(sizes); i++)
        add_size(table, json_array_get(sizes, i), has_repeats);
    table_finish(table);
}

static size_t first_column(const json_t *sizes)
{
    return json_array_size(sizes) > COLUMNS_MAX ? json_array_size(sizes) - COLUMNS_MAX : 1;
}

static struct word size_word(const json_t *point)
{
    return format_number(number_at(point, "resources"));
}

static struct table *create_region_table(const json_t *sizes)
{
    struct table *table = table_create(stdout, OUTPUT_TEXT);
    table_column(table, "LOST", TABLE_RIGHT);
    table_column(table, "SHARE", TABLE_RIGHT);
    table_column(table, format_word("TIME@%s", size_word(json_array_get(sizes, 0)).text).text,
                 TABLE_RIGHT);
    table_column(table, format_word("TIME@%s", size_word(last_of(sizes)).text).text, TABLE_RIGHT);
    for (size_t i = first_column(sizes); i < json_array_size(sizes); i++)
        table_column(table, format_word("EFF@%s", size_word(json_array_get(sizes, i)).text).text,
                     TABLE_RIGHT);
    table_column(table, "STOPS AT", TABLE_RIGHT);
    table_column(table, "NAME", TABLE_LEFT);
    return table;
}

static void add_region(struct table *table, const json_t *region)
{
    const json_t *points = json_object_get(region, "sizes");
    const char *mark = flag_at(region, "estimated") ? "~" : "";
    table_textf(table, "%s%s", mark, format_change(number_at(region, "lost_s")).text);
    table_text(table, format_share(number_at(region, "lost_share")).text);
    table_text(table, flag_at(region, "in_base")
                          ? format_seconds(number_at(json_array_get(points, 0), "time_s")).text
                          : "absent");
    table_text(table, format_seconds(number_at(last_of(points), "time_s")).text);
    for (size_t i = first_column(points); i < json_array_size(points); i++)
        table_text(table, format_share(number_at(json_array_get(points, i), "efficiency")).text);
    table_text(table, format_number(number_at(region, "stops_at")).text);
    table_text(table, text_at(region, "name"));
}

static size_t count_shown(const json_t *regions, const json_t *largest, size_t top)
{
    const double least_s = top ? LOSS_MIN * number_at(largest, "time_s") : -INFINITY;
    size_t count = 0;
    while ((top == 0 || count < top) &&
           number_at(json_array_get(regions, count), "lost_s") >= least_s)
        count++;
    return count;
}

static void print_regions(const json_t *regions, const json_t *sizes, size_t shown)
{
    bool has_estimates = false;
    double rest_s = number_at(last_of(sizes), "lost_s");
    printf("\nWhere size %s loses time against ideal scaling:\n", size_word(last_of(sizes)).text);
    struct table *table = create_region_table(sizes);
    for (size_t i = 0; i < shown; i++) {
        add_region(table, json_array_get(regions, i));
        has_estimates |= flag_at(json_array_get(regions, i), "estimated");
        rest_s -= number_at(json_array_get(regions, i), "lost_s");
    }
    table_finish(table);
    if (shown < json_array_size(regions))
        printf("%s in %s; --top 0 shows all.\n", format_change(rest_s).text,
               format_plural((double)(json_array_size(regions) - shown), "other").text);
    printf("\nTimes are a region's own, for the average rank. It STOPS where its efficiency stays "
           "below %.0f %%.\n",
           100 * SCALING_EFFICIENCY_MIN);
    if (has_estimates)
        puts("~ marks an estimate, from samples or from some of the calls.");
}

void scaling_print_text(const json_t *result, size_t top)
{
    const json_t *sizes = json_object_get(result, "sizes");
    const json_t *regions = json_object_get(result, "regions");
    const size_t shown = count_shown(regions, last_of(sizes), top);
    output_line(stdout, "%s scaling by %s: %s efficient at %s, against %s",
                text_is(result, "mode", "weak") ? "Weak" : "Strong", text_at(result, "resources"),
                format_share(number_at(last_of(sizes), "efficiency")).text,
                size_word(last_of(sizes)).text, size_word(json_array_get(sizes, 0)).text);
    putchar('\n');
    print_sizes(sizes);
    if (shown)
        print_regions(regions, sizes, shown);
    else
        puts("\nNo region loses time against ideal scaling.");
    print_notes(stdout, "note: ", result);
}
