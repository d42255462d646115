#include "cli/run/run_settings.h"

#include <glib.h>

#include "cli/adapters/counter_catalog.h"
#include "cli/base/command.h"
#include "cli/run/run_options.h"
#include "cli/run/run_words.h"
#include "lib/base/text.h"
#include "lib/wire/settings.h"

static char *variable_of(const struct run_option *option)
{
    g_autofree char *name = g_ascii_strup(option->name, -1);
    return g_strconcat("PERFD_", g_strdelimit(name, "-", '_'), NULL);
}

/* Completes `value` from the environment or the preset, and checks it. */
static bool complete(const struct run_option *option, char **value)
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

static void keep(struct run_settings *settings, char *const *values)
{
    g_autoptr(GStrvBuilder) for_job = g_strv_builder_new();
    settings->output = values[OPTION_OUTPUT] ? resolve_path(values[OPTION_OUTPUT]) : NULL;
    settings->is_quiet = values[OPTION_QUIET];
    settings->filter = g_strdup(values[OPTION_FILTER]);
    settings->exports = g_strdup(values[OPTION_EXPORT]);
    if (values[OPTION_HANG_TIMEOUT])
        parse_duration(values[OPTION_HANG_TIMEOUT], &settings->hang_timeout_ns);
    settings->kills_hang = run_option_says(values[OPTION_HANG_ACTION], "kill");
    settings->on_anomaly = g_strdup(values[OPTION_ON_ANOMALY]);
    settings->dumps_anomalies = values[OPTION_DUMP_ANOMALIES];
    settings->model = g_strdup(values[OPTION_MODEL]);
    settings->used = json_object();
    if (settings->model)
        json_object_set_new(settings->used, "model", text_json(settings->model));
    if (settings->filter)
        json_object_set_new(settings->used, "filter", text_json(settings->filter));
    for (size_t i = FIRST_CLIENT_OPTION; i < run_option_count; i++) {
        if (!values[i])
            continue;
        g_autofree char *variable = variable_of(&run_options[i]);
        g_autofree char *assignment = g_strconcat(variable, "=", values[i], NULL);
        json_object_set_new(settings->used, run_options[i].name, text_json(values[i]));
        /* Sampling is the one thing that a program started directly goes without. */
        if (g_strcmp0(values[i], run_options[i].preset) != 0 || g_getenv(variable) ||
            g_str_equal(run_options[i].name, "sample"))
            g_strv_builder_add(for_job, assignment);
    }
    settings->for_job = g_strv_builder_end(for_job);
}

static bool has_flight_recorder(char *const *values)
{
    struct trace_setting trace;
    for (size_t i = 0; i < run_option_count; i++)
        if (g_str_equal(run_options[i].name, "trace") && values[i])
            return setting_trace(values[i], &trace) && trace.keep_ns;
    return false;
}

bool run_settings_parse(struct run_settings *settings, char **argv)
{
    g_autofree char **values = g_new0(char *, run_option_count);
    bool is_fine = run_words_read(&argv, values);
    *settings = (struct run_settings){.command = argv};
    for (size_t i = 0; is_fine && i < run_option_count; i++)
        is_fine = complete(&run_options[i], &values[i]);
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
    for (size_t i = 0; i < run_option_count; i++)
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
