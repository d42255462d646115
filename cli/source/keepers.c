#include "cli/source/keepers.h"

#include <sys/stat.h>
#include <unistd.h>

#include "cli/base/command.h"
#include "cli/base/fields.h"
#include "cli/source/private_daemon.h"
#include "lib/store/catalog.h"
#include "lib/wire/runtime_dir.h"

/* An analysis of a large job takes longer than a greeting. */
#define ANALYSIS_TIMEOUT_MS 60000

static void keeper_free(void *pointer)
{
    struct keeper *keeper = pointer;
    if (keeper->connection)
        connection_close(keeper->connection);
    json_decref(keeper->status);
    g_free(keeper->state_dir);
    g_free(keeper);
}

static char *real_name(const char *path)
{
    char real[PATH_MAX];
    return g_strdup(realpath(path, real) ? real : path);
}

/* Last reports that were left for the next daemon. Without them a job that ended cleanly would read
 * as killed. Only the directory's owner can list them, and only they may start a daemon there. */
static bool has_pending_reports(const char *runtime_dir)
{
    struct stat status;
    g_autofree char *path = g_build_filename(runtime_dir, WIRE_PENDING_DIR, NULL);
    if (strcmp(runtime_dir, RUNTIME_DIR_SYSTEM) == 0 || stat(path, &status) != 0 ||
        status.st_uid != geteuid())
        return false;
    g_autoptr(GDir) listing = g_dir_open(path, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));)
        if (g_str_has_suffix(name, WIRE_PENDING_SUFFIX))
            return true;
    return false;
}

/* False when the directory is not to be trusted, and so neither is its catalog. */
static bool add_daemon(GPtrArray *keepers, const char *runtime_dir, int timeout_ms)
{
    struct error err;
    struct connection *connection = connection_open(runtime_dir, &err);
    if (!connection && err.code == ERROR_NOT_FOUND && has_pending_reports(runtime_dir))
        connection = private_daemon_connect(runtime_dir, &err);
    if (!connection) {
        if (err.code != ERROR_NOT_FOUND)
            say("%s", err.message);
        return err.code == ERROR_NOT_FOUND;
    }
    connection_set_timeout(connection, timeout_ms);
    json_t *status = connection_request(connection, "daemon.status", NULL, NULL, &err);
    if (!status) {
        say("%s", err.message);
        connection_close(connection);
        return true;
    }
    connection_set_timeout(connection, ANALYSIS_TIMEOUT_MS);
    struct keeper *keeper = g_new(struct keeper, 1);
    *keeper = (struct keeper){connection, status, real_name(text_or(status, "state_dir", ""))};
    g_ptr_array_add(keepers, keeper);
    return true;
}

static void add_catalog(GPtrArray *keepers, const char *runtime_dir, bool chosen)
{
    g_autofree char *named = catalog_state_dir(runtime_dir, chosen);
    g_autofree char *state_dir = real_name(named);
    for (guint i = 0; i < keepers->len; i++)
        if (strcmp(((const struct keeper *)keepers->pdata[i])->state_dir, state_dir) == 0)
            return;
    struct keeper *keeper = g_new0(struct keeper, 1);
    keeper->state_dir = g_steal_pointer(&state_dir);
    g_ptr_array_add(keepers, keeper);
}

GPtrArray *keepers_find(int timeout_ms)
{
    struct runtime_dirs dirs;
    runtime_dirs_find(&dirs);
    GPtrArray *keepers = g_ptr_array_new_with_free_func(keeper_free);
    bool is_trusted[G_N_ELEMENTS(dirs.paths)] = {false};
    for (size_t i = 0; i < dirs.count; i++)
        is_trusted[i] = add_daemon(keepers, dirs.paths[i], timeout_ms);
    for (size_t i = 0; i < dirs.count; i++)
        if (is_trusted[i])
            add_catalog(keepers, dirs.paths[i], dirs.from_environment);
    return keepers;
}

struct job *keeper_read(const struct keeper *keeper, const char *id, struct error *err)
{
    struct job *job = catalog_read(keeper->state_dir, geteuid(), id, err);
    if (job)
        job_notice_deaths(job);
    return job;
}
