/* Checks of the user's own daemon and its directories. They start and keep nothing. */
#include <errno.h>
#include <glib/gstdio.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "cli/base/fields.h"
#include "cli/doctor/doctor.h"
#include "cli/source/connection.h"
#include "lib/base/units.h"
#include "lib/store/catalog.h"
#include "lib/wire/runtime_dir.h"

#define ANSWER_TIMEOUT_MS 3000
#define LITTLE_ROOM_BYTES 50e6

/* NULL, with ERROR_NOT_FOUND if none runs. */
static json_t *daemon_status(struct error *err)
{
    struct connection *connection = connection_find(err);
    if (!connection)
        return NULL;
    connection_set_timeout(connection, ANSWER_TIMEOUT_MS);
    json_t *status = connection_request(connection, "daemon.status", NULL, NULL, err);
    connection_close(connection);
    if (!status)
        err->code = ERROR_FAILED;
    return status;
}

void check_daemon(struct doctor *doctor, const char *check)
{
    struct error err;
    const json_t *status = doctor->daemon = daemon_status(&err);
    const long long pid = integer_at(status, "pid");
    if (!status && err.code == ERROR_NOT_FOUND)
        doctor_find(doctor, check, VERDICT_ABSENT,
                    "only for programs started without perfctl run: perfd --detach",
                    "none is running; perfctl run starts its own");
    else if (!status)
        doctor_find(doctor, check, VERDICT_FAILED,
                    "restart the daemon, or set PERFD_RUNTIME_DIR to a directory of your own", "%s",
                    err.message);
    else if (!text_is(status, "version", PACKAGE_VERSION))
        doctor_find(doctor, check, VERDICT_LIMITED, "restart it; running jobs lose nothing",
                    "pid %lld is perfd %s, but this is " PACKAGE_VERSION, pid,
                    text_or(status, "version", "-"));
    else if (text_at(status, "last_rejection"))
        doctor_find(doctor, check, VERDICT_LIMITED,
                    "have your programs use the libperfd of this installation",
                    "pid %lld has refused a report: %s", pid, text_at(status, "last_rejection"));
    else
        doctor_find(doctor, check, VERDICT_OK, NULL, "pid %lld answers, and has run for %s", pid,
                    format_seconds(number_at(status, "uptime_s")).text);
}

static char *nearest_existing(const char *path)
{
    char *place = g_strdup(path);
    for (struct stat status; lstat(place, &status) != 0 && errno == ENOENT && place[1];) {
        char *parent = g_path_get_dirname(place);
        g_free(place);
        place = parent;
    }
    return place;
}

/* Permissions and free space do not tell of quotas or read-only mounts. Returns an errno. */
static int try_writing(const char *directory)
{
    static const char block[4096];
    g_autofree char *path = g_build_filename(directory, ".perfd-doctor-XXXXXX", NULL);
    const int fd = g_mkstemp(path);
    if (fd < 0)
        return errno;
    unlink(path);
    errno = ENOSPC; /* for a short write */
    const int error = write(fd, block, sizeof block) == sizeof block ? 0 : errno;
    return close(fd) == 0 || error ? error : errno;
}

static void check_directory(struct doctor *doctor, const char *check, const char *path,
                            const char *remedy)
{
    struct statvfs space;
    g_autofree char *existing = nearest_existing(path);
    const bool is_mine = !flag_at(doctor->daemon, "system");
    int error = is_mine ? try_writing(existing) : 0;
    if (!error && statvfs(existing, &space) != 0)
        error = is_mine ? errno : -1;
    if (error > 0) {
        doctor_find(doctor, check, VERDICT_FAILED, remedy, "cannot write in %s: %s", path,
                    g_strerror(error));
        return;
    }
    const double free_bytes = error ? NAN : (double)space.f_bavail * (double)space.f_frsize;
    const bool is_tight = free_bytes < LITTLE_ROOM_BYTES;
    const char *state = !is_mine                      ? "is the system daemon's"
                        : strcmp(existing, path) == 0 ? "is writable"
                                                      : "can be made";
    doctor_find(doctor, check, is_tight ? VERDICT_LIMITED : VERDICT_OK, is_tight ? remedy : NULL,
                "%s %s; free: %s", path, state, format_bytes(free_bytes).text);
}

void check_runtime_dir(struct doctor *doctor, const char *check)
{
    static const char remedy[] =
        "set PERFD_RUNTIME_DIR to a local directory of your own, with room";
    struct runtime_dirs dirs;
    struct stat status;
    runtime_dirs_find(&dirs);
    const char *path = text_or(doctor->daemon, "runtime_dir", dirs.paths[0]);
    if (stat(path, &status) == 0 && !runtime_dir_trusts(status.st_uid))
        doctor_find(doctor, check, VERDICT_FAILED, remedy, "%s belongs to another user", path);
    else
        check_directory(doctor, check, path, remedy);
}

void check_state_dir(struct doctor *doctor, const char *check)
{
    struct runtime_dirs dirs;
    runtime_dirs_find(&dirs);
    g_autofree char *usual = catalog_state_dir(dirs.paths[0], dirs.from_environment);
    check_directory(doctor, check, text_or(doctor->daemon, "state_dir", usual),
                    "set PERFD_STATE_DIR to a directory of your own, with room");
}
