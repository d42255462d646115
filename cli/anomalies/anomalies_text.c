#include "cli/anomalies/anomalies_text.h"

#include "cli/anomalies/anomalies_model.h"
#include "cli/base/fields.h"
#include "cli/base/table.h"
#include "cli/views/waits_text.h"
#include "lib/base/units.h"

#define PATH_DEPTH 3

static const char *cause_phrase(const json_t *row)
{
    static const char *const phrases[][2] = {{"cpu", "CPU taken away"},
                                             {"work", "more work"},
                                             {"io", "I/O or sleep"},
                                             {"network", "network"},
                                             {"stopped", "stopped"}};
    for (size_t i = 0; i < G_N_ELEMENTS(phrases); i++)
        if (text_is(row, "cause", phrases[i][0]))
            return phrases[i][1];
    return NULL;
}

static struct word size_phrase(const json_t *row)
{
    const double size = number_at(row, "size");
    if (isnan(size))
        return format_word("%s", isnan(number_at(row, "lost_s")) ? "-" : "halted");
    return size < 1 ? format_word("+%.0f %%", 100 * size) : format_word("%.1f x", 1 + size);
}

static void add_row(struct table *table, const json_t *row, size_t depth)
{
    const size_t hosts = json_array_size(json_object_get(row, "hosts"));
    const char *ranks = text_or(row, "ranks_text", ""), *function = text_at(row, "function");
    g_autofree char *path = waits_path_phrase(row, depth);
    table_textf(table, "%.*f s",
                1 + (number_at(row, "end_s") - number_at(row, "start_s") < 0.099) * 2,
                number_at(row, "start_s"));
    table_textf(table, "%s%s", text_is(row, "state", "ended") ? "" : "> ",
                format_seconds(number_at(row, "end_s") - number_at(row, "start_s")).text);
    table_text(table, size_phrase(row).text);
    table_text(table, format_seconds(number_at(row, "lost_s")).text);
    table_textf(table, "%.0f", number_at(row, "score"));
    table_text(table, format_count(number_at(row, "waiting_ranks")).text);
    table_text(table, g_str_has_prefix(ranks, "rank") ? strchr(ranks, ' ') + 1 : ranks);
    table_text(table, hosts > 1 ? format_plural((double)hosts, "host").text : text_at(row, "host"));
    table_text(table, cause_phrase(row));
    table_textf(table, "%s%s%s", *path ? path : "-", function ? ", in " : "",
                function ? function : "");
}

static void print_events(const json_t *rows, size_t depth)
{
    struct table *table = table_create(stdout, OUTPUT_TEXT);
    for (const char *const *name =
             (const char *const[]){"FROM", "FOR", "SLOWER", "LOST", "SCORE", "WAITING", NULL};
         *name; name++)
        table_column(table, *name, TABLE_RIGHT);
    for (const char *const *name =
             (const char *const[]){"RANKS", "HOST", "LIKELY CAUSE", "WHERE", NULL};
         *name; name++)
        table_column(table, *name, TABLE_LEFT);
    for (size_t i = 0; i < json_array_size(rows); i++)
        add_row(table, json_array_get(rows, i), depth);
    table_finish(table);
}

static bool any_in_state(const json_t *rows, const char *state)
{
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (text_is(json_array_get(rows, i), "state", state))
            return true;
    return false;
}

static void print_footnotes(const json_t *result)
{
    const json_t *rows = json_object_get(result, "anomalies"),
                 *scoring = json_object_get(result, "scoring");
    if (number_at(result, "omitted") > 0)
        printf("(%s not shown; --top 0 shows all)\n",
               format_plural(number_at(result, "omitted"), "smaller one").text);
    if (number_at(scoring, "dropped_anomalies") > 0)
        printf("(the %s smallest were not kept)\n",
               format_count(number_at(scoring, "dropped_anomalies")).text);
    if (any_in_state(rows, "open") || any_in_state(rows, "lasting"))
        puts("> marks one that goes on, or that went on until it counted as usual.");
    if (number_at(scoring, "precision_s") > number_at(scoring, "slice_s"))
        printf("Old scores are merged, so at this threshold times are good to %s.\n",
               format_seconds(number_at(scoring, "precision_s")).text);
}

void anomalies_print_text(const json_t *result, const json_t *request)
{
    const json_t *rows = json_object_get(result, "anomalies"),
                 *scoring = json_object_get(result, "scoring");
    const bool is_running = text_is(json_object_get(result, "job"), "state", "running");
    if (json_array_size(rows)) {
        print_events(rows, flag_at(request, "wide") ? SIZE_MAX : PATH_DEPTH);
        print_footnotes(result);
        putchar('\n');
    } else if (flag_at(scoring, "judged")) {
        printf("No anomalies%s.\n", is_running ? " so far" : "");
    }
    if (number_at(result, "periodic") > 0)
        printf("Left out %s that recur evenly, as checkpoints do; --periodic shows them.\n",
               format_plural(number_at(result, "periodic"), "halt").text);
    if (flag_at(scoring, "judged"))
        printf("Judged %.0f %% of the ranks' time, in slices of %s, at threshold %g.\n",
               100 * number_at(scoring, "judged_share"),
               format_seconds(number_at(scoring, "slice_s")).text, number_at(scoring, "threshold"));
    else
        printf("The run is too short to judge%s: that takes about 25 slices in which its calls "
               "repeat.\n",
               is_running ? " yet" : "");
    anomalies_print_model(result);
}
