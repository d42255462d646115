#include "cli/source/view.h"

#include <stdlib.h>

#include "cli/base/arguments.h"
#include "cli/base/command.h"
#include "cli/base/fields.h"
#include "cli/base/filter_phrases.h"
#include "cli/base/phrases.h"
#include "cli/base/subcommands.h"
#include "cli/source/functions.h"
#include "cli/source/source.h"
#include "cli/symbols/sites.h"
#include "lib/base/text.h"

/* What the command line gave for one option. */
struct given {
    gboolean flag;
    char *text;
    char **list;
};

static json_t *list_value(char **list)
{
    json_t *array = json_array();
    for (; *list; list++)
        json_array_append_new(array, text_json(*list));
    return array;
}

char **view_list(const json_t *request, const char *key)
{
    const json_t *array = json_object_get(request, key);
    char **list = g_new0(char *, json_array_size(array) + 1);
    for (size_t i = 0; i < json_array_size(array); i++)
        list[i] = g_strdup(json_string_value(json_array_get(array, i)));
    return list;
}

static json_t *limit_value(const struct view_option *option, const char *text)
{
    guint64 limit = 0;
    return arguments_limit(option->name, text, &limit) ? json_integer((json_int_t)limit) : NULL;
}

static json_t *duration_value(const struct view_option *option, const char *text)
{
    double seconds;
    return arguments_time(option->name, text, &seconds) ? json_real(seconds) : NULL;
}

static bool add_option(json_t *request, const struct view_option *option, const struct given *given,
                       enum output_format format)
{
    json_t *value;
    if (given->flag)
        value = json_true();
    else if (given->list)
        value = list_value(given->list);
    else if (!given->text && option->text_default && format == OUTPUT_TEXT)
        value = json_integer(option->text_default);
    else if (!given->text)
        return true;
    else if (option->value == VIEW_LIMIT)
        value = limit_value(option, given->text);
    else if (option->value == VIEW_DURATION)
        value = duration_value(option, given->text);
    else
        value = text_json(given->text);
    return value && json_object_set_new(request, option->key, value) == 0;
}

static GOptionEntry entry_for(const struct view_option *option, struct given *given)
{
    bool is_flag = option->value == VIEW_FLAG, is_list = option->value == VIEW_LIST;
    return (GOptionEntry){
        .long_name = option->name,
        .short_name = g_str_equal(option->name, "output") ? 'o' : 0,
        .arg = is_flag   ? G_OPTION_ARG_NONE
               : is_list ? G_OPTION_ARG_FILENAME_ARRAY
                         : G_OPTION_ARG_FILENAME,
        .arg_data = is_flag   ? (void *)&given->flag
                    : is_list ? (void *)&given->list
                              : (void *)&given->text,
        .description = option->help,
        .arg_description = option->placeholder,
    };
}

static bool read_command_line(const struct view *view, char **argv, struct arguments *arguments,
                              json_t *request)
{
    size_t count = 0;
    while (view->options[count].name)
        count++;
    g_autofree struct given *given = g_new0(struct given, count + 1);
    g_autofree GOptionEntry *entries = g_new0(GOptionEntry, count + 1);
    for (size_t i = 0; i < count; i++)
        entries[i] = entry_for(&view->options[i], &given[i]);
    g_autofree char *about = g_strconcat(view->about,
                                         "SOURCE is a job id, an experiment directory or another "
                                         "tool's file; left out, your latest job.\n",
                                         NULL);
    struct usage usage = {view->is_pattern ? "[SOURCE] [PATTERN]" : "[SOURCE]",
                          about,
                          view->examples,
                          0,
                          view->is_pattern ? 2 : 1,
                          .has_formats = true,
                          .has_time_unit = true,
                          .subcommands = view->subcommands};
    bool is_valid = arguments_parse(arguments, &usage, entries, argv);
    for (size_t i = 0; i < count; i++) {
        is_valid = is_valid && add_option(request, &view->options[i], &given[i], arguments->format);
        g_free(given[i].text);
        g_strfreev(given[i].list);
    }
    return is_valid;
}

static json_t *analyse(const struct view *view, struct source *source, json_t *request,
                       struct error *err)
{
    return view->analyse ? view->analyse(source, request, err)
                         : functions_analyse(source, view->analysis, request, err);
}

static json_t *complete(const struct view *view, json_t *result, const json_t *request,
                        struct error *err)
{
    sites_name(result);
    if (result && view->complete && !view->complete(result, request, err))
        json_decref(g_steal_pointer(&result));
    return result;
}

json_t *view_ask(const struct view *view, struct source *source, json_t *request, struct error *err)
{
    if (view->prepare && !view->prepare(request, err))
        return NULL;
    return complete(view, analyse(view, source, request, err), request, err);
}

static json_t *fetch(const struct view *view, const char *name, double time_unit_s, json_t *request,
                     struct error *err)
{
    if (view->prepare && !view->prepare(request, err))
        return NULL;
    struct source *source = source_open_in(name, time_unit_s, err);
    if (!source)
        return NULL;
    json_t *result = analyse(view, source, request, err);
    source_close(source);
    return complete(view, result, request, err);
}

static void print_text(const struct view *view, const json_t *result, const json_t *request)
{
    const json_t *job = json_object_get(result, "job");
    print_heading(result, request);
    if (integer_at(job, "processes") || view->shows_filters)
        view->print_text(result, request);
    else
        puts(text_is(job, "state", "running") ? "No process has reported yet."
                                              : "Nothing was recorded.");
    if (!view->shows_filters && json_array_size(json_object_get(result, "filters"))) {
        putchar('\n');
        print_filter_notes(stdout, "", result);
    }
    if (json_array_size(json_object_get(job, "warnings")) || integer_at(job, "dropped_events"))
        putchar('\n');
    print_warnings(stdout, "", job);
}

static void print(const struct view *view, enum output_format format, const json_t *result,
                  const json_t *request)
{
    if (format == OUTPUT_TEXT) {
        print_text(view, result, request);
    } else if (format == OUTPUT_CSV) {
        view->print_csv(result, request);
        if (!view->shows_filters)
            print_filter_notes(stderr, "perfctl: ", result);
        print_warnings(stderr, "perfctl: ", json_object_get(result, "job"));
    } else if (view->print_json) {
        view->print_json(result, request);
    } else {
        output_json(result);
    }
}

/* Puts any PATTERN into the request, and returns the SOURCE. */
static const char *take_operands(const struct view *view, char **operands, json_t *request)
{
    const bool is_alone = operands[0] && !operands[1];
    const bool lacks_source = is_alone && view->is_pattern && view->is_pattern(operands[0]);
    const char *pattern = lacks_source || !operands[0] ? operands[0] : operands[1];
    if (pattern)
        json_object_set_new(request, "pattern", text_json(pattern));
    return lacks_source ? NULL : operands[0];
}

int view_run(const struct view *view, char **argv)
{
    if (subcommand_named(view->subcommands, argv[1]))
        return subcommands_run(view->subcommands, argv);
    struct arguments arguments;
    json_auto_t *request = json_object();
    if (!read_command_line(view, argv, &arguments, request)) {
        arguments_clear(&arguments);
        return EXIT_USAGE;
    }
    struct error err;
    json_auto_t *result = fetch(view, take_operands(view, arguments.operands, request),
                                arguments.time_unit_s, request, &err);
    if (result)
        print(view, arguments.format, result, request);
    arguments_clear(&arguments);
    return result ? EXIT_SUCCESS : fail(&err);
}
