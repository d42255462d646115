/* The command line of `perfctl filter suggest`. */
#include "cli/base/command.h"
#include "cli/filter/filter_suggest.h"
#include "lib/base/text.h"
#include "lib/wire/settings.h"

#define TEXT_TOP 20

static json_t *read_time(const char *text)
{
    uint64_t ns;
    /* A bare number would be seconds, where scorep-score takes microseconds. */
    bool has_unit = strpbrk(text, "smhdSMHD");
    return has_unit && parse_duration(text, &ns) && ns ? json_real((double)ns / 1e9) : NULL;
}

static json_t *read_window(const char *text)
{
    double seconds;
    return arguments_time("last", text, &seconds) ? json_real(seconds) : NULL;
}

static json_t *read_count(const char *text)
{
    guint64 count;
    bool is_count = g_ascii_string_to_unsigned(text, 10, 0, G_MAXINT64, &count, NULL);
    return is_count ? json_integer((json_int_t)count) : NULL;
}

static json_t *read_top(const char *text)
{
    guint64 top = 0;
    return arguments_limit("top", text, &top) ? json_integer((json_int_t)top) : NULL;
}

static json_t *read_percent(const char *text)
{
    char *end;
    double percent = g_ascii_strtod(text, &end);
    bool is_number = end > text && (!*end || strcmp(end, "%") == 0);
    return is_number && percent >= 0 && percent <= 100 ? json_real(percent) : NULL;
}

/* Those that go into the request. */
static const struct request_option {
    const char *name;
    const char *key;
    json_t *(*read)(const char *text);
    const char *placeholder;
    const char *help;
    const char *expected; /* NULL if `read` takes anything, or says itself what is wrong */
} request_options[] = {
    {"format", "format", text_json, "NAME", "of the filter: perfd or scorep", NULL},
    {"per-visit", "max_per_visit_s", read_time, "TIME",
     "drop regions of at most TIME a visit (1us)", "a time with its unit, such as 200ns or 5us"},
    {"percent", "min_percent", read_percent, "P", "that have at least P % of the trace (1)",
     "a number from 0 to 100"},
    {"visits", "min_visits", read_count, "N", "and at least N visits (10000)", "a whole number"},
    {"groups", "groups", text_json, "LIST",
     "of these: usr,python (the default),lib,com,mpi,omp,kokkos", NULL},
    {"sort", "sort", text_json, "KEY", "overhead, visits, self, per-visit, trace, max-rank or name",
     NULL},
    {"top", "top", read_top, "N", "only the first N regions (20 in text; 0 for all)", NULL},
    {"last", "last_s", read_window, "TIME", "only the latest TIME, such as 10s or 5m", NULL},
    {"ranks", "rank", text_json, "LIST", "only these ranks, such as 0-3,8; for --apply too", NULL},
    {"step", "step", text_json, "N", "only the job's Nth launch, counted from 0", NULL},
    {"clock-read", "tsc_read_s", read_time, "TIME",
     "what a clock read costs the job (measured here)", "a time with its unit, such as 20ns"},
};

static const struct usage usage = {
    .operands = "[SOURCE]",
    .about = "Show what measuring and tracing each region costs, and suggest a filter that drops "
             "the short,\n"
             "hot ones. It keeps the rules of --filter, or else of the filter in force.\n"
             "SOURCE is a job id or an experiment directory; left out, your latest job.\n",
    .examples =
        "  perfctl filter suggest                        the costs and a filter for the latest "
        "job\n"
        "  perfctl filter suggest 42 --apply             set that filter on the running job 42\n"
        "  perfctl filter suggest run1 -o hot.filter     write it for the next run\n"
        "  perfctl filter suggest --filter my.filter     what my.filter drops and saves\n",
    .max_operands = 1,
    .has_formats = true,
    .has_time_unit = true,
};

static bool add_to_request(json_t *request, const struct request_option *option, const char *text)
{
    json_t *value = option->read(text);
    if (!value && option->expected)
        say("--%s takes %s, not \"%s\"", option->name, option->expected, text);
    return value && json_object_set_new(request, option->key, value) == 0;
}

static void add_defaults(json_t *request, enum output_format format)
{
    json_t *clock_read = json_object_get(request, "tsc_read_s");
    if (clock_read)
        json_object_set(request, "monotonic_read_s", clock_read);
    else
        suggest_measure_clocks(request);
    if (format == OUTPUT_TEXT && !json_object_get(request, "top"))
        json_object_set_new(request, "top", json_integer(TEXT_TOP));
}

static bool check(const struct suggest_options *options)
{
    bool is_piped = g_strcmp0(options->output, "-") == 0;
    if (is_piped && options->arguments.format != OUTPUT_TEXT)
        say("-o - prints the filter alone, so it goes with neither --json nor --csv");
    else if (options->force && !options->output)
        say("--force goes with -o FILE");
    else if (options->apply && json_object_get(options->request, "step"))
        say("a filter is set on ranks, not on steps; leave out --step or --apply");
    else
        return true;
    return false;
}

bool suggest_options_read(struct suggest_options *options, char **argv)
{
    *options = (struct suggest_options){.request = json_object()};
    const GOptionEntry own[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &options->output,
         "write the filter there; - prints it alone", "FILE"},
        {"force", 0, 0, G_OPTION_ARG_NONE, &options->force, "replace that file if it exists", NULL},
        {"apply", 0, 0, G_OPTION_ARG_NONE, &options->apply, "set the filter on the running job",
         NULL},
        {"filter", 'f', 0, G_OPTION_ARG_FILENAME, &options->filter,
         "show what this filter saves, and build on it", "FILE"},
    };
    char *texts[G_N_ELEMENTS(request_options)] = {NULL};
    GOptionEntry entries[G_N_ELEMENTS(own) + G_N_ELEMENTS(request_options) + 1] = {{0}};
    memcpy(entries, own, sizeof own);
    for (size_t i = 0; i < G_N_ELEMENTS(request_options); i++) {
        const struct request_option *option = &request_options[i];
        entries[G_N_ELEMENTS(own) + i] =
            (GOptionEntry){option->name,       0, 0, G_OPTION_ARG_FILENAME, &texts[i], option->help,
                           option->placeholder};
    }
    bool is_valid = arguments_parse(&options->arguments, &usage, entries, argv);
    for (size_t i = 0; i < G_N_ELEMENTS(request_options); i++) {
        is_valid = is_valid &&
                   (!texts[i] || add_to_request(options->request, &request_options[i], texts[i]));
        g_free(texts[i]);
    }
    if (!is_valid || !check(options))
        return false;
    add_defaults(options->request, options->arguments.format);
    return true;
}

void suggest_options_clear(struct suggest_options *options)
{
    arguments_clear(&options->arguments);
    json_decref(options->request);
    g_free(options->output);
    g_free(options->filter);
}
