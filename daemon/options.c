#include "daemon/options.h"

#include <sys/stat.h>

#include "lib/store/catalog.h"
#include "lib/wire/runtime_dir.h"
#include "lib/wire/settings.h"

#define CONFIG_BYTES_MAX (1 << 20)
#define CONFIG_GROUP "daemon"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static const char description[] =
    "Examples:\n"
    "  perfd --detach                 a daemon for your own jobs\n"
    "  perfd --system                 one for all users of this node, in " RUNTIME_DIR_SYSTEM "\n"
    "\n"
    "`perfctl run` starts a daemon by itself when there is none.\n";

static char *read_config(const char *path, struct error *err)
{
    struct stat status;
    g_autoptr(GError) failure = NULL;
    g_autofree char *text = NULL;
    size_t size;
    if (stat(path, &status) == 0 && (!S_ISREG(status.st_mode) || status.st_size > CONFIG_BYTES_MAX))
        error_set(err, ERROR_INVALID, "%s is not a plain file of at most 1 MiB", path);
    else if (!g_file_get_contents(path, &text, &size, &failure))
        error_set(err, ERROR_INVALID, "%s", failure->message);
    else if (!g_utf8_validate(text, (gssize)size, NULL))
        error_set(err, ERROR_INVALID, "%s is not UTF-8 text; save it as that", path);
    else
        return g_strdelimit(g_strdup(text + (g_str_has_prefix(text, BYTE_ORDER_MARK) ? 3 : 0)),
                            "\r", '\n');
    return NULL;
}

/* Without the blanks, no-break ones too, and the quotes around it. Changes `value`. */
static const char *bare(char *value)
{
    while (g_unichar_isspace(g_utf8_get_char(value)))
        value = g_utf8_next_char(value);
    size_t length = strlen(g_strchomp(value));
    if (length < 2 || !strchr("\"'", value[0]) || value[length - 1] != value[0])
        return value;
    value[length - 1] = '\0';
    return value + 1;
}

static bool apply_key(struct options *options, const char *path, const char *key, const char *value,
                      struct error *err)
{
    g_autofree char *name = g_strdelimit(g_ascii_strdown(key, -1), "_", '-');
    char **setting = strcmp(name, "runtime-dir") == 0 ? &options->runtime_dir
                     : strcmp(name, "state-dir") == 0 ? &options->state_dir
                                                      : NULL;
    if (!setting)
        return error_set(err, ERROR_INVALID,
                         "%s: unknown key \"%s\"; the keys are runtime-dir and state-dir", path,
                         key);
    if (!g_path_is_absolute(value))
        return error_set(err, ERROR_INVALID, "%s: %s must be an absolute path", path, key);
    if (!*setting)
        *setting = g_strdup(value);
    return true;
}

static bool apply_group(struct options *options, const char *path, GKeyFile *file,
                        const char *group, struct error *err)
{
    g_auto(GStrv) keys = g_key_file_get_keys(file, group, NULL, NULL);
    if (g_ascii_strcasecmp(group, CONFIG_GROUP) != 0)
        return error_set(err, ERROR_INVALID, "%s: unknown section [%s]; the only one is [%s]", path,
                         group, CONFIG_GROUP);
    for (char **key = keys; *key; key++) {
        g_autofree char *value = g_key_file_get_value(file, group, *key, NULL);
        if (!apply_key(options, path, *key, bare(value), err))
            return false;
    }
    return true;
}

static bool load_config(struct options *options, const char *path, struct error *err)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(GKeyFile) file = g_key_file_new();
    g_autofree char *text = read_config(path, err);
    if (!text)
        return false;
    g_autofree char *with_group = g_strconcat("[" CONFIG_GROUP "]\n", text, NULL);
    if (!g_key_file_load_from_data(file, with_group, strlen(with_group), 0, &failure))
        return error_set(err, ERROR_INVALID, "%s: %s", path, failure->message);
    g_auto(GStrv) groups = g_key_file_get_groups(file, NULL);
    for (char **group = groups; *group; group++)
        if (!apply_group(options, path, file, *group, err))
            return false;
    return true;
}

static void make_absolute(char **path)
{
    g_autofree char *given = *path;
    *path = g_canonicalize_filename(given, NULL);
}

static void fill_in_defaults(struct options *options)
{
    struct runtime_dirs dirs;
    runtime_dirs_find(&dirs);
    options->runtime_dir_was_chosen = options->runtime_dir || dirs.from_environment;
    if (!options->runtime_dir)
        options->runtime_dir = g_strdup(
            options->is_system && !dirs.from_environment ? RUNTIME_DIR_SYSTEM : dirs.paths[0]);
    make_absolute(&options->runtime_dir);
    bool in_system_dir = strcmp(options->runtime_dir, RUNTIME_DIR_SYSTEM) == 0;
    options->is_system |= in_system_dir;
    if (!options->state_dir)
        options->state_dir = catalog_state_dir(options->runtime_dir,
                                               options->runtime_dir_was_chosen && !in_system_dir);
    make_absolute(&options->state_dir);
}

bool options_load(struct options *options, int argc, char **argv, struct error *err)
{
    g_autofree char *config = NULL, *idle_exit = NULL;
    const GOptionEntry entries[] = {
        {"runtime-dir", 0, 0, G_OPTION_ARG_FILENAME, &options->runtime_dir,
         "Where the sockets are (PERFD_RUNTIME_DIR)", "DIR"},
        {"state-dir", 0, 0, G_OPTION_ARG_FILENAME, &options->state_dir,
         "Where jobs are listed and kept (PERFD_STATE_DIR)", "DIR"},
        {"config", 0, 0, G_OPTION_ARG_FILENAME, &config, "Read settings from FILE", "FILE"},
        {"system", 0, 0, G_OPTION_ARG_NONE, &options->is_system,
         "Serve all users, and write only under the state directory", NULL},
        {"detach", 0, 0, G_OPTION_ARG_NONE, &options->detach, "Go into the background once ready",
         NULL},
        {"idle-exit", 0, 0, G_OPTION_ARG_STRING, &idle_exit,
         "Stop after TIME with no running job and no connection", "TIME"},
        {"version", 0, 0, G_OPTION_ARG_NONE, &options->show_version, "Print the version", NULL},
        {0},
    };
    g_autoptr(GError) failure = NULL;
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_summary(context, "Collects live profiles from the jobs on this node.");
    g_option_context_set_description(context, description);
    g_option_context_add_main_entries(context, entries, NULL);
    if (!g_option_context_parse(context, &argc, &argv, &failure))
        return error_set(err, ERROR_INVALID, "%s; see perfd --help", failure->message);
    if (argc > 1)
        return error_set(err, ERROR_INVALID, "unexpected argument \"%s\"; did you mean perfctl?",
                         argv[1]);
    if (idle_exit && (!parse_duration(idle_exit, &options->idle_exit_ns) || !options->idle_exit_ns))
        return error_set(err, ERROR_INVALID, "--idle-exit takes a time such as 30s, not \"%s\"",
                         idle_exit);
    if (config && !load_config(options, config, err))
        return false;
    fill_in_defaults(options);
    return true;
}

void options_clear(struct options *options)
{
    g_free(options->runtime_dir);
    g_free(options->state_dir);
}
