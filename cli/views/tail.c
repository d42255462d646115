#include "lib/analysis/tail.h"

#include <stdlib.h>

#include "cli/base/arguments.h"
#include "cli/base/command.h"
#include "cli/base/table.h"
#include "cli/source/source.h"
#include "cli/views/tail_text.h"
#include "lib/model/rank_set.h"

#define DEFAULT_COUNT 20

static const struct usage usage = {
    .operands = "[SOURCE]",
    .about = "Show the last events of a rank, and where each of its threads then was. The job may\n"
             "be running, ended or killed, and must have a trace: `--trace last:10s` is enough.\n"
             "SOURCE is a job id, an experiment directory or an OTF2 archive; left out, your\n"
             "latest job.\n",
    .examples = "  perfctl tail                       what the first rank did last\n"
                "  perfctl tail 42 --rank 3 -n 100    the last 100 events of rank 3 in job 42\n",
    .max_operands = 1,
    .has_formats = true,
};

static const char *const csv_keys[] = {
    "rank",   "pid",       "thread",     "time_s",         "depth",
    "event",  "name",      "duration_s", "value",          "peer",
    "tag",    "bytes",     "comm",       "comm_size",      "request",
    "number", "root",      "bytes_sent", "bytes_received", "continued",
    "cut",    "withdrawn", "rewound",    "lost_events",    NULL};

static bool read_count(const char *text, uint32_t *count)
{
    guint64 value = DEFAULT_COUNT;
    if (text && !g_ascii_string_to_unsigned(text, 10, 1, TAIL_EVENTS_MAX, &value, NULL)) {
        say("-n takes a number from 1 to %d, not \"%s\"; `perfctl export` gives a whole trace",
            TAIL_EVENTS_MAX, text);
        return false;
    }
    *count = (uint32_t)value;
    return true;
}

static json_t *fetch(const char *name, const struct tail_options *options, struct error *err)
{
    struct source *source = source_open(name, err);
    if (!source)
        return NULL;
    struct trace *trace = source_trace(source, err);
    json_t *result = trace ? tail_analyse(trace, options, err) : NULL;
    trace_close(trace);
    source_close(source);
    return result;
}

static void print(const json_t *result, enum output_format format, bool has_chosen_ranks)
{
    if (format == OUTPUT_JSON) {
        output_json(result);
        return;
    }
    if (format == OUTPUT_CSV)
        table_print_csv(json_object_get(result, "events"), csv_keys);
    else
        tail_print_text(result, has_chosen_ranks);
    const json_t *warnings = json_object_get(result, "warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++)
        say("warning: %s", json_string_value(json_array_get(warnings, i)));
}

static int show(const struct arguments *arguments, const char *ranks_text, const char *count_text,
                bool has_counters)
{
    struct error err;
    g_autoptr(GArray) ranks = ranks_text ? rank_set_read(ranks_text, &err) : NULL;
    if (ranks_text && !ranks)
        return fail(&err);
    struct tail_options options = {.ranks = ranks, .has_counters = has_counters};
    if (!read_count(count_text, &options.count))
        return EXIT_USAGE;
    json_auto_t *result = fetch(arguments->operands[0], &options, &err);
    if (!result)
        return fail(&err);
    print(result, arguments->format, ranks);
    return EXIT_SUCCESS;
}

int command_tail(int argc G_GNUC_UNUSED, char **argv)
{
    g_autofree char *ranks = NULL, *count = NULL;
    gboolean has_counters = FALSE;
    const GOptionEntry entries[] = {
        {"rank", 0, 0, G_OPTION_ARG_FILENAME, &ranks,
         "these ranks, such as 3 or 0-3,8, and not the first", "LIST"},
        {"events", 'n', 0, G_OPTION_ARG_FILENAME, &count, "how many events of each rank (20)", "N"},
        {"counters", 0, 0, G_OPTION_ARG_NONE, &has_counters,
         "also the samples of CPU time, memory and other counters", NULL},
        {0},
    };
    struct arguments arguments;
    const int status = arguments_parse(&arguments, &usage, entries, argv)
                           ? show(&arguments, ranks, count, has_counters)
                           : EXIT_USAGE;
    arguments_clear(&arguments);
    return status;
}
