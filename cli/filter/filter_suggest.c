/* `perfctl filter suggest`: ask for the score, then show, write or set the filter. */
#include "cli/filter/filter_suggest.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "cli/base/command.h"
#include "cli/base/fields.h"
#include "cli/base/filter_file.h"
#include "cli/filter/filter.h"
#include "cli/filter/filter_set.h"
#include "cli/source/source.h"
#include "lib/analysis/suggest/score_preview.h"
#include "lib/base/text.h"
#include "lib/base/units.h"
#include "lib/model/job_filters.h"

static json_t *fetch(const char *name, double time_unit_s, const char *analysis, json_t *request,
                     struct error *err)
{
    struct source *source = source_open_in(name, time_unit_s, err);
    json_t *result = source ? source_analyse(source, analysis, request, err) : NULL;
    source_close(source);
    return result;
}

static bool has_news(const struct suggest_options *options, const json_t *result)
{
    return options->filter || json_array_size(json_object_get(result, "suggested"));
}

/* What would keep --apply from leaving the job's other rules as they are. */
static bool check_live(const struct suggest_options *options, const json_t *result,
                       struct error *err)
{
    const json_t *job = json_object_get(result, "job");
    const json_t *preview = json_object_get(result, "preview");
    if (!text_is(job, "state", "running"))
        return error_set(err, ERROR_INVALID,
                         "job %s is not running, so no filter can be set on it; write one for the "
                         "next run with -o FILE",
                         text_or(job, "id", "-"));
    if (flag_at(result, "filters_differ"))
        return error_set(
            err, ERROR_INVALID,
            "the ranks have different filters, and one for all would undo them; choose ranks that "
            "share one with --ranks (see perfctl filter show), or replace them with --filter FILE");
    if (has_news(options, result) && flag_at(preview, "in_force") &&
        flag_at(preview, "switches_recording"))
        return error_set(err, ERROR_INVALID,
                         "the filter in force has global_start or global_stop, and setting it "
                         "again would reset whether the job records; write it with -o FILE, adjust "
                         "those lines and use perfctl filter set");
    return true;
}

static bool write_in_place(const char *path, const char *mode, const char *text, struct error *err)
{
    FILE *file = fopen(path, mode);
    if (!file && errno == EEXIST)
        return error_set(err, ERROR_INVALID,
                         "%s exists; choose another name, or replace it with --force", path);
    bool is_written = file && fputs(text, file) >= 0;
    if ((!file || fclose(file) == 0) && is_written)
        return true;
    error_set(err, ERROR_FAILED, "cannot write %s: %s", path, g_strerror(errno));
    if (file && strchr(mode, 'x'))
        remove(path);
    return false;
}

/* A plain file is replaced whole or not at all; a link or a device is written through. */
static bool write_file(const char *path, const char *text, bool force, struct error *err)
{
    struct stat status;
    g_autoptr(GError) error = NULL;
    if (!force || lstat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return write_in_place(path, force ? "w" : "wx", text, err);
    if (g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT,
                                 (int)(status.st_mode & 0777), &error))
        return true;
    return error_set(err, ERROR_FAILED, "cannot write %s: %s", path, error->message);
}

/* "The latest job" may be another by now, so the job is named, and that name is checked. */
static const char *job_name(const struct suggest_options *options, const json_t *job,
                            struct error *err)
{
    const char *name =
        options->arguments.operands[0] ? options->arguments.operands[0] : text_or(job, "id", "");
    json_auto_t *again = fetch(name, 0, "summary", NULL, err);
    if (again && text_is(json_object_get(again, "job"), "token", text_or(job, "token", "")))
        return name;
    if (again)
        error_set(err, ERROR_INVALID,
                  "\"%s\" also names another job; name this one by its directory, %s", name,
                  text_or(job, "directory", "which perfctl jobs --json shows"));
    return NULL;
}

static int apply(const struct suggest_options *options, const json_t *result,
                 const struct carried *carried, FILE *out, enum output_format format)
{
    struct error err;
    const json_t *preview = json_object_get(result, "preview");
    if (!has_news(options, result)) {
        say("there is no rule to add, so the job's filter stays as it is");
        return EXIT_SUCCESS;
    }
    g_autofree char *text = suggest_compose(result, carried, true);
    const struct filter_change change = {
        .job = job_name(options, json_object_get(result, "job"), &err),
        .name = "(suggested)",
        .text = text,
        .size = strlen(text),
        .ranks = text_at(options->request, "rank"),
        .has_switches = flag_at(preview, "switches_recording"),
    };
    int status = change.job ? filter_change_apply(&change, out, format) : fail(&err);
    if (status == EXIT_SUCCESS && flag_at(preview, "in_force") && flag_at(preview, "counts_calls"))
        say("the call numbers and sequences of the rules carried over count from now");
    return status;
}

static int print_json(const struct suggest_options *options, json_t *result,
                      const struct carried *carried, const char *text)
{
    char *outcome = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&outcome, &size);
    if (!out)
        g_error("out of memory");
    int status = options->apply ? apply(options, result, carried, out, OUTPUT_JSON) : EXIT_SUCCESS;
    fclose(out);
    json_t *applied = json_loadb(outcome, size, 0, NULL);
    free(outcome);
    json_object_set_new(result, "text", text_json(text));
    json_object_set_new(result, "applied", applied ? applied : json_null());
    output_json(result);
    return status;
}

/* Names in rules are escaped already, but what is carried over is a user's text. */
static void print_filter(const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; line[0] && line[1]; line++)
        output_line(stdout, "%s", g_strdelimit(*line, "\t", ' '));
}

static void print_text(const struct suggest_options *options, const json_t *result,
                       const char *text)
{
    suggest_print_text(result, options->request, options->filter);
    if (options->output) {
        output_line(stdout, "Wrote %s.", options->output);
    } else if (json_array_size(json_object_get(result, "suggested"))) {
        putchar('\n');
        print_filter(text);
        putchar('\n');
        if (!options->apply)
            puts(text_is(json_object_get(result, "job"), "state", "running")
                     ? "Set this filter on the job with --apply, or write it with -o FILE."
                     : "Write this filter with -o FILE, for perfctl run --filter FILE.");
    }
}

static void say_gaps(const json_t *result)
{
    double unwritable = number_at(json_object_get(result, "suggestion"), "unwritable");
    if (flag_at(result, "filters_differ"))
        say("the ranks have different filters, so none is carried over; choose some with --ranks");
    if (unwritable > 0)
        say("left out %s that %s", format_plural(unwritable, "short, hot region").text,
            text_is(json_object_get(result, "suggestion"), "format", "scorep")
                ? "a Score-P file cannot single out; try --format perfd"
                : "would need too long a pattern");
}

static int deliver(const struct suggest_options *options, json_t *result,
                   const struct carried *carried)
{
    struct error err;
    enum output_format format = options->arguments.format;
    bool is_piped = g_strcmp0(options->output, "-") == 0;
    g_autofree char *text = suggest_compose(result, carried, false);
    if ((options->apply && !check_live(options, result, &err)) ||
        (options->output && !is_piped && !write_file(options->output, text, options->force, &err)))
        return fail(&err);
    say_gaps(result);
    if (format == OUTPUT_JSON)
        return print_json(options, result, carried, text);
    if (is_piped)
        fputs(text, stdout);
    else if (format == OUTPUT_CSV)
        suggest_print_csv(result);
    else
        print_text(options, result, text);
    fflush(stdout);
    FILE *out = is_piped || format == OUTPUT_CSV ? stderr : stdout;
    return options->apply ? apply(options, result, carried, out, OUTPUT_TEXT) : EXIT_SUCCESS;
}

/* The analysis checks it, since its `tool` lines may name the job's tools. Only a NUL, which would
 * cut it short, is refused here. */
static char *read_given(const char *path, struct error *err)
{
    g_autoptr(filter_file) file = filter_file_read(path, err);
    struct filter_error error;
    if (!file)
        return NULL;
    if (strlen(file->text) < file->size && !filter_parse(file->text, file->size, NULL, &error)) {
        filter_error_explain(&error, file->name, err);
        return NULL;
    }
    return preview_text_of(file->text, file->size);
}

static int suggest(const struct suggest_options *options)
{
    struct error err;
    g_autofree char *given = options->filter ? read_given(options->filter, &err) : NULL;
    if (options->filter && !given)
        return fail(&err);
    json_object_set_new(options->request, "filter", text_json(given));
    json_object_set_new(options->request, "filter_name", text_json(options->filter));
    json_auto_t *result = fetch(options->arguments.operands[0], options->arguments.time_unit_s,
                                "suggest", options->request, &err);
    if (!result)
        return fail(&err);
    const struct carried carried = {
        given ? options->filter : "the filter in force",
        given ? given : text_at(json_object_get(result, "preview"), "text"),
    };
    return deliver(options, result, &carried);
}

int command_filter_suggest(char **argv)
{
    struct suggest_options options;
    int status = suggest_options_read(&options, argv) ? suggest(&options) : EXIT_USAGE;
    suggest_options_clear(&options);
    return status;
}
