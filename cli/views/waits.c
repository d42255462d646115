#include "lib/waits/waits.h"

#include "cli/base/command.h"
#include "cli/base/fields.h"
#include "cli/base/progress.h"
#include "cli/base/table.h"
#include "cli/source/source.h"
#include "cli/source/view.h"
#include "cli/views/waits_text.h"

static void add_warning(json_t *warnings, const char *text)
{
    for (size_t i = 0; i < json_array_size(warnings); i++)
        if (g_strcmp0(json_string_value(json_array_get(warnings, i)), text) == 0)
            return;
    json_array_append_new(warnings, json_string(text));
}

static bool add_waits(struct trace *trace, const json_t *request, json_t *result, struct error *err)
{
    struct progress *progress = progress_begin("looking for waits");
    bool is_done = waits_analyse(trace, request, progress, result, err);
    progress_end(progress);
    json_t *warnings = json_object_get(json_object_get(result, "job"), "warnings");
    for (guint i = 0; i < trace->warnings->len; i++)
        add_warning(warnings, trace->warnings->pdata[i]);
    g_autofree char *unmatched = waits_unmatched_phrase(result);
    if (unmatched)
        add_warning(warnings, unmatched);
    return is_done;
}

static json_t *analyse(struct source *source, json_t *request, struct error *err)
{
    struct trace *trace = source_trace(source, err);
    json_auto_t *result = trace ? source_analyse(source, "summary", NULL, err) : NULL;
    bool is_done = result && add_waits(trace, request, result, err);
    trace_close(trace);
    return is_done ? json_incref(result) : NULL;
}

static void print_csv(const json_t *result, const json_t *request G_GNUC_UNUSED)
{
    static const char *const keys[] = {"kind",    "pattern", "rank",  "caused_by",
                                       "seconds", "share",   "calls", "longest_s",
                                       "step",    "region",  NULL};
    const json_t *rows = json_object_get(result, "waits");
    struct table *table = table_create(stdout, OUTPUT_CSV);
    table_columns(table, keys);
    table_column(table, "path", TABLE_LEFT);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        g_autofree char *path = waits_path_phrase(json_array_get(rows, i), SIZE_MAX);
        table_values(table, json_array_get(rows, i), keys);
        table_text(table, path);
    }
    table_finish(table);
}

static const struct view_option options[] = {
    {"rank", "rank", VIEW_TEXT, "LIST", "only the waits of these ranks, such as 0-3,8", 0},
    VIEW_OPTION_STEP,
    {"top", "top", VIEW_LIMIT, "N", "only the N costliest rows (10 in text; 0 for all)", 10},
    {"wide", "wide", VIEW_FLAG, NULL, "whole call paths", 0},
    {0},
};

static const struct view waits = {
    .analyse = analyse,
    .about = "Show who made whom wait, and where: late senders, late receivers and waits at\n"
             "collectives. Show the critical path too. It needs a trace: see perfctl run --trace\n"
             "and perfctl trace start.\n",
    .examples = "  perfctl waits                 the costliest waits of the latest job\n"
                "  perfctl waits 42 --rank 3     whom rank 3 of job 42 waits for\n"
                "  perfctl waits traces.otf2     the same from any OTF2 archive\n",
    .options = options,
    .print_text = waits_print_text,
    .print_csv = print_csv,
};

int command_waits(int argc G_GNUC_UNUSED, char **argv)
{
    return view_run(&waits, argv);
}
