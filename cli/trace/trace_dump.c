/* perfctl trace dump. */
#include <stdlib.h>

#include "cli/base/arguments.h"
#include "cli/base/command.h"
#include "cli/base/fields.h"
#include "cli/base/table.h"
#include "cli/trace/trace.h"
#include "cli/trace/trace_archive.h"
#include "lib/base/text.h"

static const struct usage usage = {
    .operands = "[JOB]",
    .about =
        "Write the events that a job's flight recorder holds now, or all of its trace so far,\n"
        "as an OTF2 archive. Tracing goes on. Each dump gets a new directory, dump-1, dump-2\n"
        "and so on, in the experiment directory.\n"
        "JOB is a job id or its experiment directory; left out, your latest job.\n",
    .examples = "  perfctl trace dump 42\n"
                "  perfctl trace dump -o slow-step\n",
    .max_operands = 1,
    .has_formats = true,
};

static void print(const char *id, const char *anchor, enum output_format format)
{
    json_auto_t *result = json_pack("{ss so}", "id", id, "archive", text_json(anchor));
    json_auto_t *rows = json_pack("[O]", result);
    if (format == OUTPUT_TEXT)
        output_line(stdout, "job %s: wrote %s", id, anchor);
    else if (format == OUTPUT_CSV)
        table_print_csv(rows, (const char *const[]){"id", "archive", NULL});
    else
        output_json(result);
}

static bool dump(struct source *source, struct archive_place place, enum output_format format,
                 struct error *err)
{
    json_auto_t *summary = source_analyse(source, "summary", NULL, err);
    const json_t *job = json_object_get(summary, "job");
    const char *id = text_or(job, "id", "-");
    if (!summary)
        return false;
    if (!json_is_object(json_object_get(job, "trace")) && text_is(job, "state", "running"))
        return error_set(err, ERROR_NOT_FOUND,
                         "job %s is not being traced; start a flight recorder with: perfctl trace "
                         "start %s --last 10s",
                         id, id);
    g_autofree char *anchor = trace_archive_write(source, id, place, err);
    if (anchor)
        print(id, anchor, format);
    else if (err->code == ERROR_NOT_FOUND && json_is_object(json_object_get(job, "trace")))
        error_set(err, ERROR_NOT_FOUND, "job %s has no event in its spool, or that was deleted",
                  id);
    return anchor;
}

int command_trace_dump(char **argv)
{
    g_autofree char *output = NULL;
    const GOptionEntry entries[] = {TRACE_OUTPUT_ENTRY(&output), {0}};
    struct arguments arguments;
    if (!arguments_parse(&arguments, &usage, entries, argv))
        return EXIT_USAGE;
    struct error err;
    const struct archive_place place = {output, .is_dump = true};
    struct source *source = source_open(arguments.operands[0], &err);
    const bool is_dumped = source && dump(source, place, arguments.format, &err);
    source_close(source);
    arguments_clear(&arguments);
    return is_dumped ? EXIT_SUCCESS : fail(&err);
}
