/* perfctl export: write a job or its trace in another tool's format. */
#include "cli/export/export.h"

#include <stdlib.h>

#include "cli/base/arguments.h"
#include "cli/base/command.h"
#include "cli/base/progress.h"
#include "cli/base/suggest.h"
#include "cli/base/table.h"
#include "cli/source/source.h"
#include "lib/formats/export.h"
#include "lib/formats/export_spool.h"
#include "lib/model/job.h"

struct wishes {
    const struct exporter *exporter;
    char *format;
    char *output;
    gboolean is_forced;
    gboolean wants_trace;
    double time_unit_s;
};

struct outcome {
    char *path;
    const char *state; /* "written", "replaced" or "kept" */
};

static struct progress *begin_writing(const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *doing = g_strconcat("writing ", name, NULL);
    return progress_begin(doing);
}

bool export_experiment_trace(const char *spool_dir, const char *anchor, struct error *err)
{
    struct progress *progress = begin_writing(anchor);
    g_auto(GStrv) warnings = NULL;
    bool is_written = export_spool(spool_dir, anchor, progress, &warnings, err);
    progress_end(progress);
    for (char **warning = warnings; warning && *warning; warning++)
        say("warning: %s", *warning);
    return is_written;
}

static void warn_of_job(const struct exporter *exporter, const struct job *job)
{
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; job->state == JOB_IMPORTED && i < job->warnings->len; i++)
        g_ptr_array_add(warnings, g_strdup(job->warnings->pdata[i]));
    if (exporter->warn_of_job)
        exporter->warn_of_job(job, warnings);
    for (guint i = 0; i < warnings->len; i++)
        say("warning: %s", (const char *)warnings->pdata[i]);
}

static bool export_source(struct source *source, const struct wishes *wishes, const char *path,
                          struct error *err)
{
    bool takes_trace =
        wishes->exporter->write_trace &&
        (!wishes->exporter->write_job || source_is_foreign(source) || wishes->wants_trace);
    struct job *job = takes_trace ? NULL : source_job(source, err);
    struct export_order order = {.exporter = wishes->exporter,
                                 .trace = takes_trace ? source_trace(source, err) : NULL,
                                 .job = job,
                                 .path = path,
                                 .may_replace = wishes->is_forced};
    if (!job && !order.trace)
        return false;
    order.progress = begin_writing(path);
    bool is_written = export_write(&order, err);
    progress_end(order.progress);
    for (guint i = 0; is_written && order.trace && i < order.trace->warnings->len; i++)
        say("warning: %s", (const char *)order.trace->warnings->pdata[i]);
    if (is_written && job)
        warn_of_job(wishes->exporter, job);
    trace_close(order.trace);
    job_destroy(job);
    return is_written;
}

bool export_directory(const char *dir, const struct exporter *exporter, const char *path,
                      struct error *err)
{
    struct source *source = source_open(dir, err);
    if (!source)
        return false;
    bool is_written = export_source(source, &(struct wishes){.exporter = exporter}, path, err);
    source_close(source);
    return is_written;
}

/* The archive there is perfd's own, so it is brought up to date unasked. */
static bool export_into_experiment(struct source *source, struct outcome *outcome,
                                   struct error *err)
{
    const char *spool_dir = source_spool(source, err);
    if (spool_dir && export_experiment_trace(spool_dir, outcome->path, err))
        return true;
    outcome->state = "kept";
    return err->code == ERROR_NOT_FOUND && g_file_test(outcome->path, G_FILE_TEST_IS_REGULAR);
}

static char *path_for(const struct exporter *exporter, const char *output)
{
    bool names_folder = exporter->suffix
                            ? !export_has_suffix(exporter, output)
                            : !exporter->folder_files && (g_str_has_suffix(output, "/") ||
                                                          g_file_test(output, G_FILE_TEST_IS_DIR));
    if (names_folder)
        return g_build_filename(output, exporter->default_name, NULL);
    size_t length = strlen(output);
    while (length > 1 && output[length - 1] == '/')
        length--;
    return g_strndup(output, length);
}

static bool export_named(const char *name, const struct wishes *wishes, struct outcome *outcome,
                         struct error *err)
{
    struct source *source = source_open_in(name, wishes->time_unit_s, err);
    if (!source)
        return false;
    const struct exporter *exporter = wishes->exporter;
    const char *experiment =
        !wishes->output && exporter->belongs_to_experiment ? source_directory(source) : NULL;
    outcome->path = wishes->output ? path_for(exporter, wishes->output)
                                   : g_build_filename(experiment ? experiment : "",
                                                      exporter->default_name, NULL);
    outcome->state = g_file_test(outcome->path, G_FILE_TEST_EXISTS) ? "replaced" : "written";
    bool is_done = experiment ? export_into_experiment(source, outcome, err)
                              : export_source(source, wishes, outcome->path, err);
    source_close(source);
    return is_done;
}

static void print_outcome(const struct outcome *outcome, const struct exporter *exporter,
                          enum output_format format)
{
    if (format != OUTPUT_TEXT) {
        struct table *table = table_create(stdout, format);
        table_columns(table, (const char *const[]){"format", "path", "state", NULL});
        table_text(table, exporter->name);
        table_text(table, outcome->path);
        table_text(table, outcome->state);
        table_finish(table);
    } else if (strcmp(outcome->state, "kept") == 0) {
        output_line(stdout, "%s already holds the whole trace", outcome->path);
    } else {
        output_line(stdout, "%s %s", strcmp(outcome->state, "written") ? "replaced" : "wrote",
                    outcome->path);
    }
}

const struct exporter *export_choose(const char *format)
{
    if (format && exporter_named(format))
        return exporter_named(format);
    g_autofree char *typed = g_ascii_strdown(format ? format : "", -1);
    struct suggestion suggestion = {.typed = typed};
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; exporter_at(i); i++) {
        suggestion_offer(&suggestion, exporter_at(i)->name);
        g_string_append_printf(names, "%s%s", i ? ", " : "", exporter_at(i)->name);
    }
    if (!format)
        say("export needs --format, one of: %s", names->str);
    else if (suggestion.best)
        say("unknown format \"%s\" (did you mean %s?)", format, suggestion.best);
    else
        say("unknown format \"%s\"; the formats are: %s", format, names->str);
    return NULL;
}

static char *describe_formats(void)
{
    GString *about = g_string_new(
        "Write a job, or its trace, for another tool. With no -o the file gets the name below: in\n"
        "the experiment directory for otf2, else here. It appears whole or not at all.\n\n"
        "Formats:\n");
    for (size_t i = 0; exporter_at(i); i++)
        g_string_append_printf(about, "  %-15s  %-23s  %s\n", exporter_at(i)->name,
                               exporter_at(i)->default_name, exporter_at(i)->summary);
    return g_string_free(about, false);
}

static int run_export(const struct arguments *arguments, struct wishes *wishes)
{
    wishes->time_unit_s = arguments->time_unit_s;
    wishes->exporter = export_choose(wishes->format);
    if (!wishes->exporter)
        return EXIT_USAGE;
    if (wishes->wants_trace && !wishes->exporter->write_trace) {
        say("%s is a format for profiles; leave out --trace", wishes->exporter->name);
        return EXIT_USAGE;
    }
    if (wishes->output && (!*wishes->output || strcmp(wishes->output, "-") == 0)) {
        say("-o needs the name of a file or folder");
        return EXIT_USAGE;
    }
    struct error err;
    struct outcome outcome = {0};
    bool is_done = export_named(arguments->operands[0], wishes, &outcome, &err);
    if (is_done)
        print_outcome(&outcome, wishes->exporter, arguments->format);
    g_free(outcome.path);
    return is_done ? EXIT_SUCCESS : fail(&err);
}

int command_export(int argc G_GNUC_UNUSED, char **argv)
{
    g_autofree char *about = describe_formats();
    const struct usage usage = {
        .operands = "[SOURCE] --format FORMAT",
        .about = about,
        .examples = "  perfctl export run1 --format cubex         make profile.cubex\n"
                    "  perfctl export killed-run --format otf2    make killed-run/traces.otf2\n"
                    "  perfctl export 42 --format otf2 -o look    make look/traces.otf2\n",
        .max_operands = 1,
        .has_formats = true,
        .has_time_unit = true,
    };
    struct wishes wishes = {0};
    const GOptionEntry entries[] = {
        {"format", 'f', 0, G_OPTION_ARG_FILENAME, &wishes.format, "what to write", "FORMAT"},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &wishes.output,
         "the file to write, or a folder for it", "PATH"},
        {"trace", 0, 0, G_OPTION_ARG_NONE, &wishes.wants_trace,
         "for stad: write each call, from the job's trace", NULL},
        {"force", 0, 0, G_OPTION_ARG_NONE, &wishes.is_forced, "replace what is there", NULL},
        {0},
    };
    struct arguments arguments;
    int status = EXIT_USAGE;
    if (arguments_parse(&arguments, &usage, entries, argv)) {
        status = run_export(&arguments, &wishes);
        arguments_clear(&arguments);
    }
    g_free(wishes.format);
    g_free(wishes.output);
    return status;
}
