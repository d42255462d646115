/* The tables of `perfctl filter suggest`, and what they come to. */
#include "cli/base/fields.h"
#include "cli/base/phrases.h"
#include "cli/base/table.h"
#include "cli/filter/filter_suggest.h"

static const json_t *all_of(const json_t *result)
{
    return json_array_get(json_object_get(result, "groups"), 0);
}

static void add_estimate(struct table *table, bool is_estimate, double seconds)
{
    table_textf(table, "%s%s", is_estimate && seconds > 0 ? "~" : "", format_seconds(seconds).text);
}

static void add_columns(struct table *table)
{
    static const char *const headings[] = {"OVERHEAD",  "VISITS", "SELF",    "SHARE",
                                           "PER VISIT", "TRACE",  "MAX RANK"};
    for (size_t i = 0; i < G_N_ELEMENTS(headings); i++)
        table_column(table, headings[i], TABLE_RIGHT);
    table_column(table, "GROUP", TABLE_LEFT);
}

static void add_figures(struct table *table, const json_t *row, const json_t *all)
{
    add_estimate(table, true, number_at(row, "estimated_overhead_s"));
    table_text(table, format_count(number_at(row, "visits")).text);
    add_estimate(table, flag_at(row, "estimated"), number_at(row, "exclusive_s"));
    table_text(table,
               format_share(number_at(row, "exclusive_s") / number_at(all, "exclusive_s")).text);
    add_estimate(table, flag_at(row, "estimated"), number_at(row, "time_per_visit_s"));
    table_text(table, format_bytes(number_at(row, "trace_bytes")).text);
    table_text(table, format_bytes(number_at(row, "max_rank_trace_bytes")).text);
}

static void print_groups(const json_t *result)
{
    const json_t *groups = json_object_get(result, "groups");
    struct table *table = table_create(stdout, OUTPUT_TEXT);
    add_columns(table);
    for (size_t i = 0; i < json_array_size(groups); i++) {
        add_figures(table, json_array_get(groups, i), all_of(result));
        table_text(table, text_at(json_array_get(groups, i), "name"));
    }
    table_finish(table);
    putchar('\n');
}

static const char *mark_of(const json_t *row)
{
    return text_is(row, "filter", "dropped") ? "+" : text_is(row, "filter", "depends") ? "*" : "-";
}

static void print_regions(const json_t *result)
{
    const json_t *regions = json_object_get(result, "regions");
    bool has_preview = json_is_object(json_object_get(result, "preview"));
    struct table *table = table_create(stdout, OUTPUT_TEXT);
    add_columns(table);
    if (has_preview)
        table_column(table, "FILTER", TABLE_LEFT);
    table_column(table, "NAME", TABLE_LEFT);
    for (size_t i = 0; i < json_array_size(regions); i++) {
        const json_t *row = json_array_get(regions, i);
        add_figures(table, row, all_of(result));
        table_text(table, text_at(row, "group"));
        if (has_preview)
            table_text(table, mark_of(row));
        table_text(table, text_at(row, "name"));
    }
    table_finish(table);
    if (integer_at(result, "omitted"))
        printf("(%s not shown; --top 0 shows all)\n",
               format_plural(number_at(result, "omitted"), "more region").text);
}

static void print_model(const json_t *result)
{
    const json_t *model = json_object_get(result, "model");
    const json_t *all = all_of(result);
    const char *clock;
    json_t *read_s;
    const double share = number_at(all, "estimated_overhead_s") / number_at(all, "exclusive_s");
    printf("\nMeasuring these calls cost an %s%s of the threads' time, from calibrated "
           "costs\nper call",
           isfinite(share) ? "estimated " : "unknown share",
           isfinite(share) ? format_share(share).text : "");
    json_object_foreach(json_object_get(model, "clock_read_s"), clock, read_s)
    {
        g_autofree char *name = output_escape(clock);
        printf(" and %s per read of the %s clock", format_seconds(json_number_value(read_s)).text,
               name);
    }
    printf(".\nTRACE is a model of OTF2: %lld bytes a visit, without the records of messages.\n",
           integer_at(model, "trace_bytes_per_visit"));
    const json_t *unrecorded = json_object_get(result, "unrecorded");
    if (number_at(unrecorded, "visits") > 0)
        printf("At least %s were filtered out, and cost another ~%s.\n",
               format_plural(number_at(unrecorded, "visits"), "more call").text,
               format_seconds(number_at(unrecorded, "estimated_overhead_s")).text);
    if (flag_at(all, "estimated"))
        puts("A time with ~ is scaled up from the calls that were timed.");
}

static void print_sum(const char *mark, const json_t *sum, const char *verb, const char *bound)
{
    g_autofree char *saving = suggest_phrase_saving(sum);
    if (integer_at(sum, "regions"))
        printf("  %s %s %s%s %s\n", mark, format_plural(number_at(sum, "regions"), "region").text,
               verb, bound, saving);
}

static void print_preview(const json_t *result, const char *filter_name)
{
    const json_t *preview = json_object_get(result, "preview");
    const json_t *dropped = json_object_get(preview, "dropped");
    const json_t *depends = json_object_get(preview, "depends");
    const json_t *all = all_of(result);
    putchar('\n');
    if (flag_at(preview, "in_force"))
        puts("Had the filter in force always applied, these calls would have gone too:");
    else
        output_line(stdout, "With %s:", filter_name);
    print_sum("+", dropped, "dropped", ":");
    print_sum("*", depends, "undecided", ": up to");
    double kept =
        number_at(all, "regions") - number_at(dropped, "regions") - number_at(depends, "regions");
    double visits =
        number_at(all, "visits") - number_at(dropped, "visits") - number_at(depends, "visits");
    printf("  - %s kept: %s\n", format_plural(kept, "region").text,
           format_plural(visits, "visit").text);
}

static void print_nothing(const json_t *result)
{
    g_autofree char *thresholds = suggest_phrase_thresholds(result);
    bool has_preview = json_is_object(json_object_get(result, "preview"));
    printf("Nothing %sis worth filtering. That would be regions\n%s.\n", has_preview ? "more " : "",
           thresholds);
}

static void print_verdict(const json_t *result)
{
    const json_t *suggestion = json_object_get(result, "suggestion");
    const json_t *others = json_object_get(suggestion, "other_groups");
    g_autofree char *saving = suggest_phrase_saving(suggestion);
    putchar('\n');
    if (integer_at(suggestion, "regions"))
        printf("Dropping %s would save %s.\n",
               format_plural(number_at(suggestion, "regions"), "short, hot region").text, saving);
    else if (job_lacks(result, "time"))
        puts("The profile has no times, which a suggestion needs.");
    else if (!integer_at(suggestion, "unwritable"))
        print_nothing(result);
    for (size_t i = 0; i < json_array_size(others); i++)
        output_line(stdout,
                    "The group %s has short, hot regions, which stay unless --groups names it.",
                    json_string_value(json_array_get(others, i)));
}

/* A file may count the calls of only some regions, and then has no sum. */
static bool has_visits(const json_t *result)
{
    const json_t *regions = json_object_get(result, "regions");
    bool has_any = number_at(all_of(result), "visits") > 0;
    for (size_t i = 0; i < json_array_size(regions); i++)
        has_any |= number_at(json_array_get(regions, i), "visits") > 0;
    return has_any;
}

void suggest_print_text(const json_t *result, const json_t *request, const char *filter_name)
{
    const json_t *job = json_object_get(result, "job");
    print_heading(result, request);
    if (has_visits(result)) {
        print_groups(result);
        print_regions(result);
        print_model(result);
        if (json_is_object(json_object_get(result, "preview")))
            print_preview(result, filter_name);
        print_verdict(result);
    } else {
        puts(job_lacks(result, "history")
                 ? "The profile has no counts of calls, which a suggestion needs."
                 : "No calls were recorded, so nothing is worth filtering.");
    }
    print_warnings(stdout, "", job);
}

void suggest_print_csv(const json_t *result)
{
    static const char *const keys[] = {"name",
                                       "kind",
                                       "group",
                                       "visits",
                                       "exclusive_s",
                                       "time_per_visit_s",
                                       "estimated",
                                       "trace_bytes",
                                       "max_rank_trace_bytes",
                                       "estimated_overhead_s",
                                       "estimated_saving_s",
                                       "filter",
                                       "suggested",
                                       NULL};
    table_print_csv(json_object_get(result, "regions"), keys);
    print_warnings(stderr, "perfctl: ", json_object_get(result, "job"));
}
