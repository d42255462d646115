/* perfctl launch: a launcher under `perfctl run` hands over to this before it begins, and is
 * started again with `perfctl node` before each program. */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/base/command.h"
#include "cli/base/fields.h"
#include "cli/base/filter_file.h"
#include "cli/launchers/launcher.h"
#include "cli/launchers/parcel.h"
#include "cli/launchers/ticket.h"
#include "cli/run/run_child.h"
#include "cli/run/run_environment.h"
#include "lib/wire/launcher.h"

#define ASK_TIMEOUT_MS 10000

/* Launchers look for a program in PATH, and then in the working directory; `command -v` would also
 * find the shell's own commands. On a node with no perfctl, or one that does not work, the rank
 * runs as it would have. */
#define SCRIPT                                                                                     \
    "case $1 in */*) ;; *) (IFS=:; set -f; for dir in $PATH; do "                                  \
    "[ -f \"$dir/$1\" ] && [ -x \"$dir/$1\" ] && exit; done; exit 1) || set -- ./\"$@\" ;; esac; " \
    "for perfd_at in \"$0\" perfctl; do "                                                          \
    "\"$perfd_at\" node --help >/dev/null 2>&1 && exec \"$perfd_at\" node -- \"$@\"; done; "       \
    "unset %s; exec \"$@\""

static bool is_wanted(const struct launcher *launcher, const struct launch_line *line)
{
    return (line->programs->len || line->obstacle) &&
           (launcher->always_wraps || launcher->leaves_node(line));
}

/* "" where system daemons carry the job. */
static char *ask_for_ticket(struct error *err)
{
    const char *dir = g_getenv("PERFD_RUNTIME_DIR"), *token = g_getenv("PERFD_JOB");
    const char *id = g_getenv(RUN_JOB_ID_VARIABLE);
    if (!dir || !token || !id) {
        error_set(err, ERROR_INVALID, "the variables of perfctl run were removed");
        return NULL;
    }
    struct connection *connection = connection_open(dir, err);
    if (!connection)
        return NULL;
    connection_set_timeout(connection, ASK_TIMEOUT_MS);
    json_auto_t *status = connection_request(connection, "daemon.status", NULL, NULL, err);
    char *ticket = NULL;
    if (flag_at(status, "system") && status_is_linked(status))
        ticket = g_strdup("");
    else if (flag_at(status, "system"))
        error_set(err, ERROR_FAILED,
                  "the system daemon is not linked to them; for one of your own, set "
                  "PERFD_RUNTIME_DIR to a new directory");
    else if (status)
        ticket = ticket_obtain(connection, id, token, g_getenv("PERFD_LISTEN"), err);
    connection_close(connection);
    return ticket;
}

/* A failure costs the ranks of other nodes, and no more. */
static char *choose_ticket(bool leaves_node)
{
    struct error err;
    char *ticket = leaves_node ? ask_for_ticket(&err) : g_strdup("");
    if (!ticket)
        say("warning: ranks on other nodes will be missing: %s", err.message);
    return ticket ? ticket : g_strdup("");
}

static char **own_variables(void)
{
    static const char of_this_node[] = "PERFD_HOST PERFD_CONFIG PERFD_STATE_DIR PERFD_TICKET";
    g_autoptr(GStrvBuilder) own = g_strv_builder_new();
    for (char **at = environ; *at; at++)
        if (g_str_has_prefix(*at, "PERFD_") && !option_is_among(*at, of_this_node))
            g_strv_builder_add(own, *at);
    return g_strv_builder_end(own);
}

static GBytes *read_filter(void)
{
    const char *path = g_getenv("PERFD_FILTER");
    g_autoptr(filter_file) file = path && g_file_test(path, G_FILE_TEST_IS_REGULAR)
                                      ? filter_file_read(path, &(struct error){0})
                                      : NULL;
    return g_bytes_new(file ? file->text : NULL, file ? file->size : 0);
}

/* Returns the names of its variables, or NULL. */
static char **send_parcel(const struct launcher *launcher, const struct launch_line *line,
                          char ***environment)
{
    struct error err;
    struct parcel parcel = {g_strdup(g_get_host_name()), choose_ticket(launcher->leaves_node(line)),
                            own_variables(), read_filter()};
    char **names = parcel_send(&parcel, launcher->parcel, environment, &err);
    if (!names)
        say("warning: ranks on other nodes will be missing: %s", err.message);
    parcel_clear(&parcel);
    return names;
}

/* Some shells drop the variables whose names they could not use, such as bash's functions. */
static bool needs_bash(void)
{
    for (char **at = environ; *at; at++)
        if ((*at)[strspn(*at, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_")] != '=')
            return access("/bin/bash", X_OK) == 0;
    return false;
}

static char **prefix_of(char **parcel_names, const char *perfctl)
{
    g_autofree char *names = g_strjoinv(" ", parcel_names);
    g_autofree char *script = g_strdup_printf(SCRIPT, names);
    g_autoptr(GStrvBuilder) prefix = g_strv_builder_new();
    if (needs_bash()) /* with -p it reads no start-up file, and leaves functions to the rank */
        g_strv_builder_add_many(prefix, "/bin/bash", "--norc", "-p", NULL);
    else
        g_strv_builder_add(prefix, "/bin/sh");
    g_strv_builder_add_many(prefix, "-c", script, perfctl, NULL);
    return g_strv_builder_end(prefix);
}

static char **wrap_programs(const struct launcher *launcher, const struct launch_line *line,
                            char **parcel_names, const char *perfctl)
{
    g_auto(GStrv) prefix = prefix_of(parcel_names, perfctl);
    g_autofree char *names = g_strjoinv(",", parcel_names);
    GPtrArray *words = g_ptr_array_new();
    for (char **word = line->words; *word; word++)
        g_ptr_array_add(words, g_strdup(*word));
    const guint count = words->len;
    if (launcher->adapt)
        launcher->adapt(line, names, words);
    const guint added = words->len - count;
    for (guint i = line->programs->len; i-- > 0;)
        for (guint k = g_strv_length(prefix); k-- > 0;)
            g_ptr_array_insert(words, (int)(g_array_index(line->programs, guint, i) + added),
                               g_strdup(prefix[k]));
    g_ptr_array_add(words, NULL);
    return (char **)g_ptr_array_free(words, FALSE);
}

static void explain_obstacle(const struct launch_line *line)
{
    for (char **word = line->words; word[0] && word[1]; word++)
        if (g_str_has_suffix(word[0], "perfctl") && strcmp(word[1], "node") == 0)
            return;
    say("warning: with %s, ranks on other nodes are seen only if you put \"perfctl node\" before "
        "the program",
        line->obstacle);
}

static int start_again(const struct launcher *launcher, const struct launch_line *line,
                       const char *path)
{
    g_autofree char *perfctl = g_strdup(g_getenv(LAUNCH_RUNNER_VARIABLE));
    g_unsetenv(LAUNCH_RUNNER_VARIABLE);
    g_auto(GStrv) environment = g_get_environ();
    g_auto(GStrv) names = perfctl ? send_parcel(launcher, line, &environment) : NULL;
    g_auto(GStrv) wrapped = NULL;
    if (names && !line->obstacle) {
        wrapped = wrap_programs(launcher, line, names, perfctl);
        environment = run_environment_leave(environment);
    } else if (names && launcher->leaves_node(line)) {
        explain_obstacle(line);
    }
    execve(path, wrapped ? wrapped : line->words, environment);
    execv(path, line->words);
    say("cannot run %s: %s", path, g_strerror(errno));
    return EXIT_CANNOT_EXECUTE;
}

/* The words are: "ask" or "start", the launcher's path, and its command line. */
int command_launch(int argc, char **argv)
{
    const struct launcher *launcher = argc > 3 ? launcher_at(argv[2]) : NULL;
    if (!launcher) {
        say("launch is for perfctl run's own use");
        return EXIT_USAGE;
    }
    struct launch_line line;
    launch_line_read(&line, launcher, argv + 3);
    const int status = strcmp(argv[1], "start") == 0 ? start_again(launcher, &line, argv[2])
                       : is_wanted(launcher, &line)  ? EXIT_SUCCESS
                                                     : EXIT_FAILURE;
    launch_line_clear(&line);
    return status;
}
