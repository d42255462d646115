#include "cli/run/run_settings.h"

#include "cli/adapters/counter_catalog.h"
#include "cli/base/arguments.h"
#include "cli/base/command.h"
#include "lib/base/text.h"
#include "lib/wire/counter_names.h"
#include "lib/wire/line_patterns.h"
#include "lib/wire/settings.h"

struct option {
    const char *name;
    char letter;
    const char *operand; /* NULL for a switch */
    const char *help;
    const char *preset;
    bool (*is_valid)(const char *text);
    const char *rule;
};

static bool is_memory(const char *text)
{
    uint64_t bytes;
    return setting_memory(text, &bytes);
}

static bool is_slice(const char *text)
{
    uint64_t ns;
    return setting_slice(text, &ns);
}

static bool is_clock(const char *text)
{
    bool may_use_tsc;
    return setting_clock(text, &may_use_tsc);
}

static bool is_sample(const char *text)
{
    enum sample_mode mode;
    return setting_sample(text, &mode);
}

static bool is_sample_rate(const char *text)
{
    uint64_t per_second;
    return setting_sample_rate(text, &per_second);
}

static bool is_budget(const char *text)
{
    double share;
    return setting_budget(text, &share);
}

static bool is_trace(const char *text)
{
    struct trace_setting trace;
    return setting_trace(text, &trace);
}

static bool is_hang_timeout(const char *text)
{
    uint64_t ns;
    return parse_duration(text, &ns) && ns >= 1000000000 && ns <= INT64_MAX;
}

static bool is_word(const char *text, const char *word)
{
    g_autofree char *copy = g_strdup(text ? text : "");
    return g_ascii_strcasecmp(g_strstrip(copy), word) == 0;
}

static bool is_hang_action(const char *text)
{
    return is_word(text, "report") || is_word(text, "kill");
}

static bool is_path(const char *text)
{
    return text[0];
}

enum {
    OPTION_OUTPUT,
    OPTION_QUIET,
    OPTION_FILTER,
    OPTION_EXPORT,
    OPTION_HANG_TIMEOUT,
    OPTION_HANG_ACTION,
    OPTION_ON_ANOMALY,
    OPTION_DUMP_ANOMALIES,
    OPTION_MODEL,
    FIRST_CLIENT_OPTION,
};

static const struct option options[] = {
    [OPTION_OUTPUT] = {"output", 'o', "DIR", "the experiment directory, new or empty", NULL,
                       is_path, "a path"},
    [OPTION_QUIET] = {"quiet", 'q', NULL, "print only errors and warnings", NULL, NULL, NULL},
    [OPTION_FILTER] = {"filter", 0, "FILE", "record only what this filter selects", NULL, is_path,
                       "a path"},
    [OPTION_EXPORT] = {"export", 0, "FORMAT,...", "at the end, also write these, such as cubex",
                       NULL, NULL, NULL},
    [OPTION_HANG_TIMEOUT] = {"hang-timeout", 0, "TIME",
                             "say why, once ranks have been stuck for so long", NULL,
                             is_hang_timeout, "a time of 1s or more, such as 10m"},
    [OPTION_HANG_ACTION] = {"hang-action", 0, "ACTION",
                            "what then: report (the default), or kill the job too", NULL,
                            is_hang_action, "report or kill"},
    [OPTION_ON_ANOMALY] = {"on-anomaly", 0, "COMMAND",
                           "run this in a shell for each anomaly, with its facts on stdin", NULL,
                           is_path, "a command"},
    [OPTION_DUMP_ANOMALIES] = {"dump-anomalies", 0, NULL,
                               "keep the flight recorder's trace around each anomaly", NULL, NULL,
                               NULL},
    [OPTION_MODEL] = {"model", 0, "MODEL",
                      "score the job also against what `anomalies train` has learnt", NULL, is_path,
                      "a path"},
    {"trace", 0, "[last:TIME]", "keep all events, or the latest, in traces.otf2", NULL, is_trace,
     SETTING_TRACE_RULE},
    {"trace-wait", 0, NULL, "let the job wait for a slow disk, rather than drop events", NULL, NULL,
     NULL},
    {"memory", 0, "SIZE", "the most that each process spends on its profile (64M)", "64M",
     is_memory, SETTING_MEMORY_RULE},
    {"slice", 0, "TIME", "the time between reports (100ms)", "100ms", is_slice, SETTING_SLICE_RULE},
    {"clock", 0, "CLOCK", "auto (the TSC where it can be trusted) or monotonic", "auto", is_clock,
     SETTING_CLOCK_RULE},
    {"openmp", 0, NULL, "run gcc's OpenMP code on libomp, to record it", NULL, NULL, NULL},
    {"wrap", 0, "NAME,...", "record a library's calls: blas, io, or one of perfctl wrap list", NULL,
     NULL, NULL},
    {"lines", 0, "PATTERN,...", "under python -m perfd, measure each line of these functions", NULL,
     line_patterns_are_valid, LINE_PATTERNS_RULE},
    {"counters", 0, "NAME,...", "count these, such as ipc; perfctl counters lists them", NULL, NULL,
     NULL},
    {"counter-regions", 0, "PATTERN,...", "read the counters in these regions too; '*' for all",
     NULL, line_patterns_are_valid, COUNTER_REGIONS_RULE},
    {"record-env", 0, "NAME,...", "record these variables too, for perfctl diff; APP_* for several",
     NULL, NULL, NULL},
    {"listen", 0, "ADDRESS", "where the daemons of other nodes reach this one (all addresses)",
     NULL, NULL, NULL},
    {"exact", 0, NULL, "time every call, whatever that costs", NULL, NULL, NULL},
    {"budget", 0, "PERCENT", "past this overhead, time only some short calls (2)", "2", is_budget,
     SETTING_BUDGET_RULE},
    {"sample", 0, "WHAT", "sample the running function (pc), or its callers too (stacks)", "pc",
     is_sample, SETTING_SAMPLE_RULE},
    {"sample-rate", 0, "N", "samples for each second that a thread runs (125)", "125",
     is_sample_rate, SETTING_SAMPLE_RATE_RULE},
    {"no-sample", 0, NULL, "never interrupt the program to sample it", NULL, NULL, NULL},
};

#define OPTION_COUNT G_N_ELEMENTS(options)

static const struct usage usage = {
    .operands = "[--] COMMAND...",
    .about = "Run a command and measure it. Nothing needs rebuilding, and a daemon is started if\n"
             "there is none. The command keeps its input, output, signals and exit status.\n"
             "Each --some-option can also be given as the variable PERFD_SOME_OPTION.\n",
    .examples = "  perfctl run -- mpirun -np 4 ./app         around the launcher\n"
                "  mpirun -np 4 perfctl run -- ./app         inside it\n"
                "  perfctl run -o first-try -- ./serial-app  with a directory of your choice\n",
};

/* The option that `word` names, if that has an operand and `word` does not hold it. */
static const struct option *awaiting_operand(const char *word)
{
    for (size_t i = 0; i < OPTION_COUNT; i++)
        if (options[i].operand && (word[1] == '-' ? strcmp(word + 2, options[i].name) == 0
                                                  : word[strlen(word) - 1] == options[i].letter))
            return &options[i];
    return NULL;
}

/* An operand in brackets may be left out, and is then "on". */
static bool is_optional(const struct option *option)
{
    return option->operand[0] == '[';
}

/* One that may be left out must not take the command for itself. */
static bool is_operand(const struct option *option, char **rest)
{
    if (!is_optional(option) || !rest[0])
        return rest[0];
    if (g_ascii_strncasecmp(rest[0], "last:", strlen("last:")) == 0)
        return true;
    bool is_before_more = rest[0][0] != '-' && g_strcmp0(rest[1], "--") == 0;
    g_autofree char *program = g_find_program_in_path(rest[0]);
    return !program && (is_before_more || option->is_valid(rest[0]));
}

/* The options end at "--" or at the first word that is none, so the command's own stay its own.
 * Returns them with every operand spelled out, and moves `argv` to the command. */
static char **take_own_words(char ***argv)
{
    g_autoptr(GStrvBuilder) own = g_strv_builder_new();
    char **at = *argv;
    g_strv_builder_add(own, *at++);
    while (*at && **at == '-' && strcmp(*at, "--") != 0) {
        const struct option *option = awaiting_operand(*at);
        g_strv_builder_add(own, *at++);
        if (option && is_operand(option, at))
            g_strv_builder_add(own, *at++);
        else if (option && is_optional(option))
            g_strv_builder_add(own, "on");
    }
    *argv = at + (g_strcmp0(*at, "--") == 0);
    return g_strv_builder_end(own);
}

/* An operand such as "NAME,..." may be given several times. */
static bool is_list(const struct option *option)
{
    return option->operand && g_str_has_suffix(option->operand, ",...");
}

/* Takes `given`. Of an option that is no list, the last counts. */
static char *merge(const struct option *option, char **given)
{
    g_auto(GStrv) all = given;
    return is_list(option) ? g_strjoinv(",", all) : g_strdup(all[g_strv_length(all) - 1]);
}

/* Fills `values` with what was given; a switch that is on is "1". */
static bool read_words(char **words, char *values[OPTION_COUNT])
{
    gboolean switches[OPTION_COUNT] = {0};
    char **given[OPTION_COUNT] = {0};
    GOptionEntry entries[OPTION_COUNT + 1] = {0};
    for (size_t i = 0; i < OPTION_COUNT; i++) {
        const struct option *option = &options[i];
        entries[i] = (GOptionEntry){
            .long_name = option->name,
            .short_name = option->letter,
            .arg = option->operand ? G_OPTION_ARG_FILENAME_ARRAY : G_OPTION_ARG_NONE,
            .arg_data = option->operand ? (void *)&given[i] : &switches[i],
            .description = option->help,
            .arg_description = option->operand,
        };
    }
    struct arguments arguments;
    const bool is_parsed = arguments_parse(&arguments, &usage, entries, words);
    for (size_t i = 0; i < OPTION_COUNT; i++)
        if (given[i])
            values[i] = merge(&options[i], given[i]);
    if (!is_parsed)
        return false;
    arguments_clear(&arguments);
    for (size_t i = 0; i < OPTION_COUNT; i++)
        if (switches[i])
            values[i] = g_strdup("1");
    return true;
}

static char *variable_of(const struct option *option)
{
    g_autofree char *name = g_ascii_strup(option->name, -1);
    return g_strconcat("PERFD_", g_strdelimit(name, "-", '_'), NULL);
}

/* Completes `value` from the environment or the preset, and checks it. */
static bool complete(const struct option *option, char **value)
{
    g_autofree char *variable = variable_of(option);
    const char *inherited = *value ? NULL : g_getenv(variable);
    if (inherited && inherited[0] && (option->operand || !setting_is_off(inherited)))
        *value = g_strdup(inherited);
    if (!*value)
        *value = g_strdup(option->preset);
    struct error err;
    if (*value && strcmp(option->name, "counters") == 0 &&
        !counter_catalog_check(inherited ? variable : "--counters", *value, &err)) {
        say("%s", err.message);
        return false;
    }
    if (!*value || !option->is_valid || option->is_valid(*value))
        return true;
    say("%s%s must be %s, not \"%s\"", inherited ? "" : "--", inherited ? variable : option->name,
        option->rule, *value);
    return false;
}

/* Absolute, with links and ".." followed as the kernel would, as far as the path exists. */
static char *resolve_path(const char *path)
{
    char real[PATH_MAX];
    g_autofree char *parent = g_path_get_dirname(path);
    if (realpath(path, real))
        return g_strdup(real);
    if (strcmp(parent, path) == 0)
        return g_canonicalize_filename(path, NULL);
    g_autofree char *resolved = resolve_path(parent);
    g_autofree char *name = g_path_get_basename(path);
    return g_str_has_suffix(path, "/") ? g_steal_pointer(&resolved)
                                       : g_canonicalize_filename(name, resolved);
}

static void keep(struct run_settings *settings, char *const values[OPTION_COUNT])
{
    g_autoptr(GStrvBuilder) for_job = g_strv_builder_new();
    settings->output = values[OPTION_OUTPUT] ? resolve_path(values[OPTION_OUTPUT]) : NULL;
    settings->is_quiet = values[OPTION_QUIET];
    settings->filter = g_strdup(values[OPTION_FILTER]);
    settings->exports = g_strdup(values[OPTION_EXPORT]);
    if (values[OPTION_HANG_TIMEOUT])
        parse_duration(values[OPTION_HANG_TIMEOUT], &settings->hang_timeout_ns);
    settings->kills_hang = is_word(values[OPTION_HANG_ACTION], "kill");
    settings->on_anomaly = g_strdup(values[OPTION_ON_ANOMALY]);
    settings->dumps_anomalies = values[OPTION_DUMP_ANOMALIES];
    settings->model = g_strdup(values[OPTION_MODEL]);
    settings->used = json_object();
    if (settings->model)
        json_object_set_new(settings->used, "model", text_json(settings->model));
    if (settings->filter)
        json_object_set_new(settings->used, "filter", text_json(settings->filter));
    for (size_t i = FIRST_CLIENT_OPTION; i < OPTION_COUNT; i++) {
        if (!values[i])
            continue;
        g_autofree char *variable = variable_of(&options[i]);
        g_autofree char *assignment = g_strconcat(variable, "=", values[i], NULL);
        json_object_set_new(settings->used, options[i].name, text_json(values[i]));
        /* Sampling is the one thing that a program started directly goes without. */
        if (g_strcmp0(values[i], options[i].preset) != 0 || g_getenv(variable) ||
            options[i].is_valid == is_sample)
            g_strv_builder_add(for_job, assignment);
    }
    settings->for_job = g_strv_builder_end(for_job);
}

static bool has_flight_recorder(char *const values[OPTION_COUNT])
{
    struct trace_setting trace;
    for (size_t i = 0; i < OPTION_COUNT; i++)
        if (options[i].is_valid == is_trace && values[i])
            return setting_trace(values[i], &trace) && trace.keep_ns;
    return false;
}

bool run_settings_parse(struct run_settings *settings, char **argv)
{
    char *values[OPTION_COUNT] = {0};
    g_auto(GStrv) words = take_own_words(&argv);
    *settings = (struct run_settings){.command = argv};
    bool is_fine = read_words(words, values);
    for (size_t i = 0; is_fine && i < OPTION_COUNT; i++)
        is_fine = complete(&options[i], &values[i]);
    if (is_fine && !settings->command[0]) {
        say("run needs a command, as in: perfctl run -- mpirun -np 4 ./app");
        is_fine = false;
    }
    if (is_fine && values[OPTION_HANG_ACTION] && !values[OPTION_HANG_TIMEOUT]) {
        say("--hang-action needs a --hang-timeout, such as 10m");
        is_fine = false;
    }
    if (is_fine && values[OPTION_DUMP_ANOMALIES] && !has_flight_recorder(values)) {
        say("--dump-anomalies needs a flight recorder, such as --trace last:10s");
        is_fine = false;
    }
    if (is_fine)
        keep(settings, values);
    for (size_t i = 0; i < OPTION_COUNT; i++)
        g_free(values[i]);
    return is_fine;
}

void run_settings_clear(struct run_settings *settings)
{
    g_free(settings->output);
    g_free(settings->filter);
    g_free(settings->exports);
    g_free(settings->on_anomaly);
    g_free(settings->model);
    g_free(settings->model_text);
    json_decref(settings->used);
    g_strfreev(settings->for_job);
}
