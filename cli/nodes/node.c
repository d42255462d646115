/* perfctl node: stands before each rank of a launch that leaves the node of `perfctl run`. It says
 * nothing, and whatever fails, the rank runs. */
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/base/command.h"
#include "cli/base/fields.h"
#include "cli/launchers/parcel.h"
#include "cli/nodes/outpost.h"
#include "cli/run/run_child.h"
#include "cli/run/run_environment.h"
#include "cli/run/run_filter.h"

#define ASK_TIMEOUT_MS 10000
#define RECONNECT_MS 2000

static const char help[] =
    "Usage: perfctl node [--] COMMAND...\n\n"
    "Run one rank of a job of perfctl run on any node, with a daemon there if it needs one.\n"
    "perfctl run puts this before the programs of mpirun and srun by itself. Write it only where\n"
    "that cannot see them, as in the file of srun --multi-prog.\n";

/* What the user has given to the launcher for the ranks stays. */
static void adopt_variables(char **variables)
{
    for (char **at = variables; *at; at++) {
        g_auto(GStrv) parts = g_strsplit(*at, "=", 2);
        if (parts[0] && parts[1])
            g_setenv(parts[0], parts[1], FALSE);
    }
}

/* Open MPI tells a rank its command, for MPI_INFO_ENV, and has seen only the shell's. */
static void restore_command(char **command)
{
    if (!g_getenv("OMPI_COMMAND"))
        return;
    g_autofree char *name = g_path_get_basename(command[0]);
    g_autofree char *arguments = g_strjoinv(" ", command + 1);
    g_setenv("OMPI_COMMAND", name, TRUE);
    if (command[1])
        g_setenv("OMPI_ARGV", arguments, TRUE);
    else
        g_unsetenv("OMPI_ARGV");
}

/* Two hosts may have one name, and a scheduler may give each job a /tmp of its own. */
static bool is_beside_root(const struct parcel *parcel)
{
    struct error err;
    const char *dir = g_environ_getenv(parcel->variables, "PERFD_RUNTIME_DIR");
    const char *id = g_environ_getenv(parcel->variables, RUN_JOB_ID_VARIABLE);
    const bool may_be = dir && id && strcmp(parcel->host, g_get_host_name()) == 0;
    struct connection *connection = may_be ? connection_open(dir, &err) : NULL;
    if (!connection)
        return may_be && !parcel->ticket[0];
    connection_set_timeout(connection, ASK_TIMEOUT_MS);
    json_auto_t *which = json_pack("{ss}", "job", id);
    json_auto_t *result = connection_request(connection, "job.summary", which, NULL, &err);
    connection_close(connection);
    return g_strcmp0(text_at(json_object_get(result, "job"), "token"), g_getenv("PERFD_JOB")) == 0;
}

static char **set(char **environment, const char *variable, const char *value)
{
    return value ? g_environ_setenv(environment, variable, value, TRUE) : environment;
}

static char **point_to(const struct outpost *outpost, const struct parcel *parcel,
                       char **environment)
{
    const bool is_ours = g_strcmp0(g_environ_getenv(environment, "PERFD_FILTER"),
                                   g_environ_getenv(parcel->variables, "PERFD_FILTER")) == 0;
    g_autofree char *filter =
        is_ours && g_bytes_get_size(parcel->filter)
            ? run_filter_copy(parcel->filter, outpost->dir, &(struct error){0})
            : NULL;
    environment = set(environment, "PERFD_RUNTIME_DIR", outpost->has_daemon ? outpost->dir : NULL);
    return set(environment, "PERFD_FILTER", filter);
}

static void supervise(struct child *child, struct outpost *outpost)
{
    while (!child->has_ended) {
        struct pollfd watched[] = {
            {.fd = child->signal_fd, .events = POLLIN},
            {.fd = outpost->connection ? connection_fd(outpost->connection) : -1, .events = POLLIN},
        };
        const bool is_missing = outpost->has_daemon && !outpost->connection;
        const int ready = poll(watched, G_N_ELEMENTS(watched), is_missing ? RECONNECT_MS : -1);
        child_attend(child);
        if ((ready == 0 || watched[1].revents) && !child->has_ended)
            outpost_reconnect(outpost);
    }
}

/* False if the command was not started. */
static bool run_at_outpost(struct child *child, char **command, const struct parcel *parcel,
                           char **measured)
{
    struct outpost outpost;
    const bool is_joined = outpost_join(&outpost, g_getenv("PERFD_JOB"), parcel->ticket);
    if (is_joined) {
        g_auto(GStrv) environment = point_to(&outpost, parcel, g_strdupv(measured));
        child_start(child, command, environment);
        supervise(child, &outpost);
        outpost.is_cancelled = child->was_sent_sigterm || (WIFSIGNALED(child->wait_status) &&
                                                           WTERMSIG(child->wait_status) == SIGTERM);
    }
    outpost_leave(&outpost);
    return is_joined;
}

static int run_rank(struct child *child, char **command)
{
    struct parcel parcel;
    const bool has_parcel = parcel_receive(&parcel);
    restore_command(command);
    g_auto(GStrv) plain = g_get_environ();
    if (has_parcel)
        adopt_variables(parcel.variables);
    g_auto(GStrv) measured =
        has_parcel && g_getenv("PERFD_JOB") ? run_environment_inherit(command) : NULL;
    if (!measured)
        child_become(child, command, plain);
    if (is_beside_root(&parcel) || (!parcel.ticket[0] && !g_bytes_get_size(parcel.filter)))
        child_become(child, command, measured);
    if (!run_at_outpost(child, command, &parcel, measured))
        child_become(child, command, plain);
    parcel_clear(&parcel);
    return child_imitate(child);
}

int command_node(int argc G_GNUC_UNUSED, char **argv)
{
    char **command = argv + 1 + (g_strcmp0(argv[1], "--") == 0);
    if (g_strcmp0(argv[1], "--help") == 0 || g_strcmp0(argv[1], "-h") == 0)
        return fputs(help, stdout) < 0;
    if (!command[0]) {
        say("node needs a command, as in: perfctl node ./app");
        return EXIT_USAGE;
    }
    struct child child;
    child_prepare(&child);
    return run_rank(&child, command);
}
