#include "daemon/config/options.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/base/help.h"
#include "lib/store/catalog.h"
#include "lib/wire/runtime_dir.h"
#include "lib/wire/settings.h"

#define SITE_CONFIG SYSCONFDIR "/perfd.conf"

static void print_help(const GOptionEntry *entries)
{
    puts("Usage: perfd [OPTION...]\n\n"
         "Collect live profiles from the jobs on this node. perfctl run starts a daemon by itself\n"
         "when there is none.");
    help_print_options(entries);
    help_print_examples(
        "  perfd --detach         a daemon for your own jobs\n"
        "  perfd --system         one for all users of this node, in " RUNTIME_DIR_SYSTEM "\n"
        "  perfd --check-config   after an edit of perfd.conf\n");
    puts("\nMore: man 8 perfd. The site's settings are in " SITE_CONFIG ".");
}

static bool is_for_the_system(const struct options *options)
{
    const char *dir = options->runtime_dir ? options->runtime_dir : g_getenv("PERFD_RUNTIME_DIR");
    g_autofree char *absolute = dir ? g_canonicalize_filename(dir, NULL) : NULL;
    return options->is_system || g_strcmp0(absolute, RUNTIME_DIR_SYSTEM) == 0 ||
           (options->check_config && !options->runtime_dir);
}

/* A mistake in the site's file must not keep anybody's job from being monitored. */
static bool load_config(struct options *options, const char *named, struct error *err)
{
    const char *chosen = g_getenv("PERFD_CONFIG");
    const char *path = named ? named : chosen && chosen[0] ? chosen : NULL;
    options->config_path = g_canonicalize_filename(path ? path : SITE_CONFIG, NULL);
    options->config_may_be_absent = !path;
    options->config_is_borrowed = !named && !is_for_the_system(options);
    if (options_read_config(options, &options->config, err))
        return true;
    g_ptr_array_add(options->config.faults, g_strdup(err->message));
    return !named;
}

bool options_read_config(const struct options *options, struct config *config, struct error *err)
{
    config_init(config);
    return (options->config_may_be_absent && access(options->config_path, F_OK) != 0) ||
           config_load(config, options->config_path, options->config_is_borrowed, err);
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
    if (!options->runtime_dir)
        options->runtime_dir = g_strdup(options->config.runtime_dir);
    if (!options->state_dir)
        options->state_dir = g_strdup(options->config.state_dir);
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
    gboolean wants_help = FALSE;
    const GOptionEntry entries[] = {
        {"runtime-dir", 0, 0, G_OPTION_ARG_FILENAME, &options->runtime_dir,
         "where the sockets are (PERFD_RUNTIME_DIR)", "DIR"},
        {"state-dir", 0, 0, G_OPTION_ARG_FILENAME, &options->state_dir,
         "where jobs are listed and kept (PERFD_STATE_DIR)", "DIR"},
        {"config", 0, 0, G_OPTION_ARG_FILENAME, &config,
         "read settings from FILE, and not from the site's perfd.conf", "FILE"},
        {"check-config", 0, 0, G_OPTION_ARG_NONE, &options->check_config,
         "name what is wrong in the settings, and start nothing", NULL},
        {"system", 0, 0, G_OPTION_ARG_NONE, &options->is_system,
         "serve all users, and write only under the state directory", NULL},
        {"detach", 0, 0, G_OPTION_ARG_NONE, &options->detach, "go into the background once ready",
         NULL},
        {"idle-exit", 0, 0, G_OPTION_ARG_STRING, &idle_exit,
         "stop after TIME with no running job and no connection", "TIME"},
        {"version", 0, 0, G_OPTION_ARG_NONE, &options->show_version, "print the version", NULL},
        HELP_ENTRY(&wants_help),
        {0},
    };
    g_autoptr(GError) failure = NULL;
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_help_enabled(context, FALSE);
    g_option_context_add_main_entries(context, entries, NULL);
    if (!g_option_context_parse(context, &argc, &argv, &failure))
        return error_set(err, ERROR_INVALID, "%s; see perfd --help", failure->message);
    if (wants_help) {
        print_help(entries);
        exit(EXIT_SUCCESS);
    }
    if (argc > 1)
        return error_set(err, ERROR_INVALID, "unexpected argument \"%s\"; did you mean perfctl?",
                         argv[1]);
    if (idle_exit && (!parse_duration(idle_exit, &options->idle_exit_ns) || !options->idle_exit_ns))
        return error_set(err, ERROR_INVALID, "--idle-exit takes a time such as 30s, not \"%s\"",
                         idle_exit);
    if (!load_config(options, config, err))
        return false;
    fill_in_defaults(options);
    return true;
}

void options_clear(struct options *options)
{
    g_free(options->runtime_dir);
    g_free(options->state_dir);
    g_free(options->config_path);
    config_clear(&options->config);
}
