#include "cli/source/private_daemon.h"

#include <stdint.h>
#include <sys/wait.h>

#include "cli/base/installation.h"
#include "lib/wire/runtime_dir.h"
#include "schema/control.h"

/* Long enough for a script's next command to find it still there. */
#define IDLE_EXIT "2s"
#define PATIENCE_US (INT64_C(15) * G_USEC_PER_SEC)
#define RETRY_US 10000

/* True also when another daemon has the lock: it is starting, or about to let go. */
static bool start(const char *runtime_dir, struct error *err)
{
    g_autofree char *program = installation_program("perfd", err);
    if (!program)
        return false;
    const char *argv[] = {
        program,     "--detach", "--idle-exit", IDLE_EXIT, runtime_dir ? "--runtime-dir" : NULL,
        runtime_dir, NULL};
    g_autofree char *complaint = NULL;
    g_autoptr(GError) failure = NULL;
    int status;
    if (!g_spawn_sync(NULL, (char **)argv, NULL, G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL, NULL,
                      &complaint, &status, &failure))
        return error_set(err, ERROR_FAILED, "cannot start a daemon: %s", failure->message);
    if (WIFEXITED(status) &&
        (WEXITSTATUS(status) == 0 || WEXITSTATUS(status) == CONTROL_EXIT_LOCKED))
        return true;
    return error_set(err, ERROR_FAILED, "cannot start a daemon: %s",
                     complaint[0] ? g_strstrip(complaint) : "it ended without a word");
}

/* With no `named` directory, the daemon chooses its own, and keeps its state in the user's home. */
static struct connection *connect_or_start(const char *runtime_dir, const char *named,
                                           struct error *err)
{
    const int64_t deadline_us = g_get_monotonic_time() + PATIENCE_US;
    for (unsigned attempt = 0;; attempt++) {
        struct connection *connection =
            runtime_dir ? connection_open(runtime_dir, err) : connection_find(err);
        if (connection || err->code != ERROR_NOT_FOUND || g_get_monotonic_time() > deadline_us)
            return connection;
        if (attempt > 0)
            g_usleep(RETRY_US);
        if (!start(named, err))
            return NULL;
    }
}

struct connection *private_daemon_connect(const char *runtime_dir, struct error *err)
{
    return connect_or_start(runtime_dir, runtime_dir, err);
}

struct connection *private_daemon_connect_own(struct error *err)
{
    struct runtime_dirs dirs;
    runtime_dirs_find(&dirs);
    return connect_or_start(dirs.paths[0], NULL, err);
}
