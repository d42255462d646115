/* perfctl trace status. */
#include <glib.h>

#include "cli/base/fields.h"
#include "cli/base/table.h"
#include "cli/source/view.h"
#include "cli/trace/trace.h"
#include "lib/base/units.h"

static char *phrase_state(const json_t *group, const json_t *job)
{
    GString *text = g_string_new(text_or(group, "state", "-"));
    const double last_s = number_at(group, "last_s");
    const double left_s = number_at(group, "stop_s") - number_at(job, "wall_s");
    if (last_s > 0)
        g_string_append_printf(text, ", keeping the last %s", format_seconds(last_s).text);
    if (left_s > 0)
        g_string_append_printf(text, ", for another %s", format_seconds(left_s).text);
    return g_string_free(text, FALSE);
}

static void print_groups(const json_t *groups, const json_t *job)
{
    struct table *table = table_create(stdout, OUTPUT_TEXT);
    table_column(table, "EVENTS", TABLE_RIGHT);
    table_column(table, "DROPPED", TABLE_RIGHT);
    table_column(table, "TRACING", TABLE_LEFT);
    table_column(table, "RANKS", TABLE_LEFT);
    for (size_t i = 0; i < json_array_size(groups); i++) {
        const json_t *group = json_array_get(groups, i);
        g_autofree char *state = phrase_state(group, job);
        table_text(table, format_count(number_at(group, "events")).text);
        table_text(table, format_count(number_at(group, "dropped_events")).text);
        table_text(table, state);
        table_text(table, text_at(group, "ranks_text"));
    }
    table_finish(table);
}

static void print_text(const json_t *result, const json_t *request G_GNUC_UNUSED)
{
    const json_t *job = json_object_get(result, "job"), *trace = json_object_get(job, "trace");
    const bool is_running = text_is(job, "state", "running");
    if (!json_is_object(trace) && !json_array_size(json_object_get(result, "switches"))) {
        if (is_running)
            output_line(stdout, "Tracing is off. Switch it on with: perfctl trace start %s",
                        text_or(job, "id", "JOB"));
        else
            puts("The job was not traced. Trace the next with: perfctl run --trace -- COMMAND");
        return;
    }
    print_groups(json_object_get(result, "groups"), job);
    putchar('\n');
    output_line(stdout, "The spool has %s.",
                format_bytes((double)integer_at(trace, "spool_bytes")).text);
}

static void print_csv(const json_t *result, const json_t *request G_GNUC_UNUSED)
{
    table_print_csv(json_object_get(result, "groups"),
                    (const char *const[]){"ranks_text", "state", "last_s", "stop_s", "events",
                                          "dropped_events", NULL});
}

const struct view trace_status_view = {
    .analysis = "trace",
    .about = "Show which ranks trace, and how many events they have made and dropped.\n",
    .examples = "  perfctl trace\n"
                "  perfctl trace status 42 --json\n",
    .options = (const struct view_option[]){VIEW_OPTION_RANK, {0}},
    .print_text = print_text,
    .print_csv = print_csv,
};

int command_trace_status(char **argv)
{
    return view_run(&trace_status_view, argv);
}
