#include <glib.h>

#include "cli/base/fields.h"
#include "cli/base/table.h"
#include "cli/compare/diff_text.h"
#include "lib/base/units.h"

/* Of the longer run's time. A region that changed less is left out, unless all are asked for. */
#define CHANGE_MIN 0.002

/* Past this, gains and losses nearly cancel, and shares of what is left mean nothing. */
#define SHARE_MAX 5

#define OTHER_THREADS_TOP 5

static struct word amount_word(const char *measure, double amount)
{
    return strstr(measure, "bytes") ? format_bytes(amount) : format_count(amount);
}

/* "calls 100 -> 200", or "calls 100" if the same. */
static void append_work(GString *text, const json_t *region)
{
    const char *measure = text_or(region, "measure", "");
    const json_t *amounts = json_object_get(json_object_get(region, "work"), measure);
    const double a = number_at(amounts, "a"), b = number_at(amounts, "b");
    const double ratio = number_at(region, "work_ratio");
    g_string_append_printf(text, " (%s %s", measure, amount_word(measure, a).text);
    if (a != b)
        g_string_append_printf(text, " -> %s", amount_word(measure, b).text);
    if (fabs(ratio * a - b) > 1e-6 * b)
        g_string_append_printf(text, ", x%s a thread", format_ratio(ratio).text);
    g_string_append_c(text, ')');
}

static void append_cause(GString *text, const json_t *region)
{
    static const struct {
        const char *cause, *phrase;
    } plain[] = {{"new", "only in B"},
                 {"gone", "only in A"},
                 {"chance", "within sampling error"},
                 {"polling", "waiting, by polling"},
                 {"off_cpu", "asleep, or waiting for a CPU"}};
    for (size_t i = 0; i < G_N_ELEMENTS(plain); i++)
        if (text_is(region, "cause", plain[i].cause))
            g_string_append(text, plain[i].phrase);
    if (!text_at(region, "work_change"))
        return;
    g_string_append_printf(text, "%s work", text_at(region, "work_change"));
    append_work(text, region);
    if (text_at(region, "cause") && !g_str_has_suffix(text_at(region, "cause"), "_work"))
        g_string_append_printf(text, ", %s",
                               number_at(region, "change_s") > 0 ? "slower" : "faster");
}

static char *why_of(const json_t *region)
{
    GString *text = g_string_new(NULL);
    append_cause(text, region);
    if (!isnan(number_at(region, "uneven_rank")) && !text_is(region, "cause", "chance"))
        g_string_append_printf(text, "%s%s on rank %lld", text->len ? "; " : "",
                               format_seconds(number_at(region, "uneven_s")).text,
                               integer_at(region, "uneven_rank"));
    return g_string_free(text, text->len == 0);
}

static void add_region(struct table *table, const json_t *region, bool has_shares)
{
    g_autofree char *why = why_of(region);
    table_textf(table, "%s%s", flag_at(region, "estimated") ? "~" : "",
                format_change(number_at(region, "change_s")).text);
    table_text(table, has_shares ? format_share(number_at(region, "share")).text : NULL);
    table_text(table, format_seconds(number_at(region, "a_s")).text);
    table_text(table, format_seconds(number_at(region, "b_s")).text);
    table_text(table, why);
    table_text(table, text_at(region, "name"));
}

static void print_table(const json_t *regions, size_t shown, double rest_s)
{
    const bool has_shares = fabs(number_at(json_array_get(regions, 0), "share")) <= SHARE_MAX;
    bool has_estimates = false;
    struct table *table = table_create(stdout, OUTPUT_TEXT);
    table_column(table, "CHANGE", TABLE_RIGHT);
    table_column(table, "SHARE", TABLE_RIGHT);
    table_column(table, "A", TABLE_RIGHT);
    table_column(table, "B", TABLE_RIGHT);
    table_column(table, "WHY", TABLE_LEFT);
    table_column(table, "NAME", TABLE_LEFT);
    for (size_t i = 0; i < shown; i++) {
        add_region(table, json_array_get(regions, i), has_shares);
        has_estimates |= flag_at(json_array_get(regions, i), "estimated");
        rest_s -= number_at(json_array_get(regions, i), "change_s");
    }
    table_finish(table);
    if (shown < json_array_size(regions))
        printf("%s in %s; --top 0 shows all.\n", format_change(rest_s).text,
               format_plural((double)(json_array_size(regions) - shown), "other").text);
    printf("Times are a region's own, for the average rank; work is that of all ranks.%s\n",
           has_estimates ? " ~ marks an estimate." : "");
}

/* Their time is no part of the wall time, but the main thread may be waiting for them. */
static void print_other_threads(const json_t *regions, double least_s)
{
    size_t shown = 0;
    for (size_t i = 0; i < json_array_size(regions) && shown < OTHER_THREADS_TOP; i++) {
        const json_t *region = json_array_get(regions, i);
        const double a_s = number_at(region, "a_all_threads_s");
        const double b_s = number_at(region, "b_all_threads_s");
        if (number_at(region, "a_s") > 0 || number_at(region, "b_s") > 0 ||
            fabs(fmax(b_s, 0) - fmax(a_s, 0)) <= least_s)
            continue;
        if (!shown++)
            puts("\nOnly on other threads than the main ones, summed over all of them:");
        output_line(stdout, "  %s -> %s  %s", format_seconds(a_s).text, format_seconds(b_s).text,
                    text_at(region, "name"));
    }
}

void diff_print_regions(const json_t *result, size_t top)
{
    const json_t *regions = json_object_get(result, "regions");
    const double least_s = CHANGE_MIN * fmax(number_at(json_object_get(result, "a"), "wall_s"),
                                             number_at(json_object_get(result, "b"), "wall_s"));
    size_t shown = 0;
    while (shown < json_array_size(regions) &&
           (top == 0 ||
            (shown < top && fabs(number_at(json_array_get(regions, shown), "change_s")) > least_s)))
        shown++;
    if (shown)
        print_table(regions, shown, number_at(result, "change_s"));
    else if (json_array_size(regions))
        printf("No region changed by %s of the run.\n", format_share(CHANGE_MIN).text);
    else
        puts("No regions to compare.");
    print_other_threads(regions, least_s);
}
