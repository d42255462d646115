/* perfctl filter show: the filters of a job, and what their rules have matched. */
#include <glib.h>

#include "cli/base/fields.h"
#include "cli/base/filter_phrases.h"
#include "cli/base/table.h"
#include "cli/filter/filter.h"
#include "cli/source/view.h"
#include "lib/base/units.h"

#define EARLIER_SHOWN 10
#define NOTES_SHOWN 10

static bool is_current(const json_t *filter)
{
    return text_at(filter, "text") != NULL;
}

static void print_rule_notes(const json_t *rules)
{
    for (size_t i = 0, shown = 0; i < json_array_size(rules) && shown < NOTES_SHOWN; i++) {
        const json_t *rule = json_array_get(rules, i);
        if (text_at(rule, "note")) {
            output_line(stdout, "line %lld: %s", integer_at(rule, "line"), text_at(rule, "note"));
            shown++;
        }
    }
}

static void print_rules(const json_t *rules, const json_t *request)
{
    size_t count = json_array_size(rules), unmatched = 0, shown = 0;
    size_t top = integer_at(request, "top") ? (size_t)integer_at(request, "top") : count;
    struct table *table = table_create(stdout, OUTPUT_TEXT);
    table_column(table, "HITS", TABLE_RIGHT);
    table_column(table, "LINE", TABLE_RIGHT);
    table_column(table, "RULE", TABLE_LEFT);
    for (size_t i = 0; i < count; i++) {
        const json_t *rule = json_array_get(rules, i);
        double hits = number_at(rule, "hits");
        unmatched += hits == 0;
        if (shown == top)
            continue;
        table_text(table, hits == 0 ? "never" : format_count(hits).text);
        table_integer(table, integer_at(rule, "line"));
        table_text(table, text_at(rule, "rule"));
        shown++;
    }
    putchar('\n');
    table_finish(table);
    if (shown < count)
        printf("(%s; --top 0 shows all)\n",
               format_plural((double)(count - shown), "more rule").text);
    if (unmatched)
        printf("%s of %s never matched.\n", format_count((double)unmatched).text,
               format_plural((double)count, "rule").text);
    print_rule_notes(rules);
}

static void print_filter(const json_t *filter, const json_t *job, const json_t *request)
{
    const json_t *pending = json_object_get(filter, "pending"),
                 *refused = json_object_get(filter, "refused");
    g_autofree char *tenure = phrase_filter(filter, job);
    g_autofree char *recording = phrase_recording(filter, job);
    output_line(stdout, "%s", tenure);
    if (json_is_object(pending))
        output_line(stdout, "  pending on %s since %s", text_or(pending, "ranks_text", ""),
                    format_seconds(number_at(filter, "set_s")).text);
    if (json_is_object(refused))
        output_line(stdout, "  refused by %s: %s", text_or(refused, "ranks_text", ""),
                    text_or(refused, "reason", "no reason was given"));
    if (recording)
        output_line(stdout, "  %s", recording);
    if (json_array_size(json_object_get(filter, "rules")))
        print_rules(json_object_get(filter, "rules"), request);
}

/* Newest first. */
static void print_earlier(const json_t *filters, const json_t *job, bool needs_gap)
{
    size_t count = 0;
    for (size_t i = json_array_size(filters); i-- > 0;) {
        const json_t *filter = json_array_get(filters, i);
        if (is_current(filter) || ++count > EARLIER_SHOWN)
            continue;
        g_autofree char *tenure = phrase_filter(filter, job);
        if (count == 1)
            printf("%sNo longer in force:\n", needs_gap ? "\n" : "");
        output_line(stdout, "  %s", tenure);
    }
    if (count > EARLIER_SHOWN)
        printf("  (%s; --json shows all)\n",
               format_plural((double)(count - EARLIER_SHOWN), "more version").text);
}

static void print_text(const json_t *result, const json_t *request)
{
    const json_t *filters = json_object_get(result, "filters"),
                 *job = json_object_get(result, "job");
    bool has_printed = false;
    for (size_t i = json_array_size(filters); i-- > 0;) {
        if (!is_current(json_array_get(filters, i)))
            continue;
        if (has_printed)
            putchar('\n');
        print_filter(json_array_get(filters, i), job, request);
        has_printed = true;
    }
    print_earlier(filters, job, has_printed);
    if (json_array_size(filters) == 0)
        puts(text_is(job, "state", "running")
                 ? "The job has no filter; perfctl filter set gives it one."
                 : "The job had no filter.");
}

static void print_csv(const json_t *result, const json_t *request G_GNUC_UNUSED)
{
    static const char *const filter_keys[] = {"version", "name",    "state", "ranks_text",
                                              "since_s", "until_s", NULL};
    static const char *const rule_keys[] = {"line", "action", "hits", "rule", NULL};
    const json_t *filters = json_object_get(result, "filters");
    struct table *table = table_create(stdout, OUTPUT_CSV);
    table_columns(table, filter_keys);
    table_columns(table, rule_keys);
    for (size_t i = 0; i < json_array_size(filters); i++) {
        const json_t *rules = json_object_get(json_array_get(filters, i), "rules");
        for (size_t k = 0; k < MAX(json_array_size(rules), 1); k++) {
            table_values(table, json_array_get(filters, i), filter_keys);
            table_values(table, json_array_get(rules, k), rule_keys);
        }
    }
    table_finish(table);
}

static const struct view_option options[] = {
    VIEW_OPTION_RANK,
    VIEW_OPTION_STEP,
    {"top", "top", VIEW_LIMIT, "N", "only the first N rules (200 in text; 0 for all)", 200},
    {0},
};

static const struct view show = {
    .analysis = "filter",
    .about =
        "Show which filter is in force on which ranks, and since when. HITS are the calls that\n"
        "have met a rule since its filter arrived, summed over those ranks.\n",
    .examples = "  perfctl filter show                the latest job's filter\n"
                "  perfctl filter show run1 --rank 0  what the rules matched on rank 0\n",
    .options = options,
    .print_text = print_text,
    .print_csv = print_csv,
    .shows_filters = true,
};

int command_filter_show(char **argv)
{
    return view_run(&show, argv);
}
