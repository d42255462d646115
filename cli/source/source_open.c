/* From what a user calls a job to the daemon, directory or file that has it. */
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/base/command.h"
#include "cli/base/fields.h"
#include "cli/base/users.h"
#include "cli/source/foreign.h"
#include "cli/source/job_list.h"
#include "cli/source/scheduled.h"
#include "cli/source/source_state.h"
#include "lib/analysis/analysis.h"
#include "lib/store/catalog.h"
#include "lib/store/store.h"

/* A directory can be read without a daemon, so a stuck one is not waited for. */
#define FRESHNESS_TIMEOUT_MS 2000

static json_t *ask_summary(const struct keeper *keeper, const char *id, struct error *err)
{
    json_auto_t *arguments = id ? json_pack("{s:s}", "job", id) : json_object();
    json_auto_t *result =
        connection_request(keeper->connection, "job.summary", arguments, NULL, err);
    if (result && !json_object_get(result, "job"))
        error_set(err, ERROR_FAILED, "the daemon's answer names no job");
    return json_incref(json_object_get(result, "job"));
}

static void use_daemon(struct source *source, struct keeper *keeper, const json_t *summary)
{
    source->id = g_strdup(text_or(summary, "id", ""));
    source->kept_in = g_strdup(text_at(summary, "directory"));
    source->state_dir = g_strdup(keeper->state_dir);
    source->connection = g_steal_pointer(&keeper->connection);
}

static bool open_at(struct source *source, struct keeper *keeper, const char *id, struct error *err)
{
    if (!keeper->connection) {
        source->job = keeper_read(keeper, id, err);
        source->state_dir = source->job ? g_strdup(keeper->state_dir) : NULL;
        return source->job != NULL;
    }
    json_auto_t *summary = ask_summary(keeper, id, err);
    if (summary)
        use_daemon(source, keeper, summary);
    return summary != NULL;
}

/* NAN if the keeper has no job. One that cannot be read counts as the newest: better its error than
 * the figures of another job. `*answer` gets the summary, if a daemon has given one. */
static double newest_start(const struct keeper *keeper, json_t **answer)
{
    struct error err;
    if (keeper->connection) {
        *answer = ask_summary(keeper, NULL, &err);
        return *answer                       ? number_at(*answer, "start_time")
               : err.code == ERROR_NOT_FOUND ? NAN
                                             : INFINITY;
    }
    g_autofree char *id = catalog_newest(keeper->state_dir, geteuid());
    json_auto_t *summary =
        catalog_summary((struct shelf){keeper->state_dir, geteuid()}, shelf_parse_id(id));
    return id && !summary ? INFINITY : number_at(summary, "start_time");
}

static bool open_latest(struct source *source, struct error *err)
{
    g_autoptr(GPtrArray) keepers = keepers_find(KEEPERS_TIMEOUT_MS);
    struct keeper *newest = NULL;
    json_auto_t *summary = NULL;
    double newest_s = -INFINITY;
    for (guint i = 0; i < keepers->len; i++) {
        json_auto_t *answer = NULL;
        double start_s = newest_start(keepers->pdata[i], &answer);
        if (start_s > newest_s) {
            newest = keepers->pdata[i];
            newest_s = start_s;
            json_decref(summary);
            summary = g_steal_pointer(&answer);
        }
    }
    if (summary)
        use_daemon(source, newest, summary);
    if (newest)
        return summary || open_at(source, newest, NULL, err);
    return error_set(err, ERROR_NOT_FOUND,
                     "you have no jobs yet; start one with perfctl run -- COMMAND, or name an "
                     "experiment directory");
}

static bool is_number(const char *name)
{
    return *name && name[strspn(name, "0123456789")] == '\0';
}

/* Asking whether `id` is also a batch job's needs the connection that open_at takes. */
static bool open_own_id(struct source *source, const GPtrArray *keepers, struct keeper *keeper,
                        const char *id, struct error *err)
{
    if (!keeper->connection && !open_at(source, keeper, id, err))
        return false;
    json_auto_t *summary =
        source->job ? analysis_summary(source->job) : ask_summary(keeper, id, err);
    if (summary)
        scheduled_warn_of_namesake(keepers, id, text_at(summary, "scheduler_ids"));
    if (summary && !source->job)
        use_daemon(source, keeper, summary);
    return summary != NULL;
}

static bool open_job(struct source *source, const char *id, struct error *err)
{
    g_autoptr(GPtrArray) keepers = keepers_find(KEEPERS_TIMEOUT_MS);
    for (guint i = 0; is_number(id) && i < keepers->len; i++) {
        if (open_own_id(source, keepers, keepers->pdata[i], id, err))
            return true;
        if (err->code != ERROR_NOT_FOUND)
            return false;
    }
    struct keeper *keeper;
    json_auto_t *scheduled = scheduled_find(keepers, id, &keeper);
    if (scheduled)
        return open_at(source, keeper, text_or(scheduled, "id", ""), err);
    if (g_file_test(id, G_FILE_TEST_IS_DIR))
        return error_set(err, ERROR_NOT_FOUND,
                         "no job %s, and the directory ./%s is no experiment (it has no %s); "
                         "perfctl jobs lists your jobs",
                         id, id, STORE_FILE);
    return error_set(err, ERROR_NOT_FOUND, "no job %.100s; perfctl jobs lists your jobs", id);
}

/* Ids repeat from one state directory to the next; with its token, an id is the same job. */
static bool find_live(struct source *source, const struct job *job)
{
    g_autoptr(GPtrArray) keepers = keepers_find(FRESHNESS_TIMEOUT_MS);
    for (guint i = 0; i < keepers->len; i++) {
        struct keeper *keeper = keepers->pdata[i];
        struct error err;
        json_auto_t *summary = keeper->connection ? ask_summary(keeper, job->id, &err) : NULL;
        if (summary && text_is(summary, "token", job->token)) {
            use_daemon(source, keeper, summary);
            return true;
        }
    }
    return false;
}

static bool writes_to(const json_t *summary, const struct stat *directory)
{
    struct stat own;
    return text_is(summary, "state", "running") && text_at(summary, "directory") &&
           stat(text_at(summary, "directory"), &own) == 0 && own.st_dev == directory->st_dev &&
           own.st_ino == directory->st_ino;
}

/* Until a job's first checkpoint, only its daemon knows whose the directory is. */
static bool find_starting(struct source *source, const char *directory)
{
    const struct job_choice running = {.states = CHOICE_RUNNING};
    struct stat status;
    if (stat(directory, &status) != 0 || !S_ISDIR(status.st_mode))
        return false;
    g_autoptr(GPtrArray) keepers = keepers_find(FRESHNESS_TIMEOUT_MS);
    for (guint i = 0; i < keepers->len; i++) {
        struct keeper *keeper = keepers->pdata[i];
        json_auto_t *jobs =
            keeper->connection ? keeper_jobs(keeper, &running, &(struct error){0}) : NULL;
        for (size_t at = 0; at < json_array_size(jobs); at++) {
            if (writes_to(json_array_get(jobs, at), &status)) {
                source->directory = g_strdup(directory);
                use_daemon(source, keeper, json_array_get(jobs, at));
                return true;
            }
        }
    }
    return false;
}

static bool open_directory(struct source *source, const char *directory, struct error *err)
{
    struct job *job = store_read(directory, err);
    if (!job)
        return find_starting(source, directory);
    source->directory = g_strdup(directory);
    if (job->state == JOB_RUNNING && find_live(source, job)) {
        job_destroy(job);
        return true;
    }
    job_notice_deaths(job);
    source->job = job;
    return true;
}

static bool open_path(struct source *source, const char *path, struct error *err)
{
    struct stat status;
    if (stat(path, &status) != 0) {
        if (errno != ENOENT)
            return error_set(err, ERROR_FAILED, "cannot read %s: %s", path, g_strerror(errno));
        if (scheduled_may_be(path) && open_job(source, path, err))
            return true;
        return error_set(err, ERROR_NOT_FOUND,
                         "no job or experiment directory \"%s\"; perfctl jobs lists your jobs",
                         path);
    }
    g_autofree char *file = g_path_get_basename(path);
    g_autofree char *directory = g_path_get_dirname(path);
    if (!S_ISDIR(status.st_mode) && strcmp(file, STORE_FILE) == 0)
        return open_directory(source, directory, err);
    g_autofree char *store = g_build_filename(path, STORE_FILE, NULL);
    if (g_file_test(store, G_FILE_TEST_EXISTS))
        return open_directory(source, path, err);
    source->foreign = foreign_open(path, err);
    return source->foreign || find_starting(source, path);
}

/* After `perfctl run -o 3`, "3" means that directory, whatever the job's id is. */
static bool open_number(struct source *source, const char *name, struct error *err)
{
    g_autofree char *file = g_build_filename(name, STORE_FILE, NULL);
    if (!g_file_test(file, G_FILE_TEST_EXISTS))
        return open_job(source, name, err);
    if (!open_directory(source, name, err))
        return false;
    const char *id = source->job ? source->job->id : source->id;
    if (strcmp(id, name) != 0)
        say("reading the directory ./%s, which holds job %s; ask from another directory for job %s",
            name, id, name);
    return true;
}

/* "42@USER", or "@USER" for that user's latest. A file of that name comes first. */
static bool names_owner(const char *name)
{
    const char *at = name + strspn(name, G_CSET_DIGITS);
    return at[0] == '@' && at[1] && !strchr(at, '/') && !g_file_test(name, G_FILE_TEST_EXISTS);
}

static bool open_of_owner(struct source *source, const char *name, struct error *err)
{
    const char *user = strchr(name, '@') + 1;
    g_autofree char *id = name[0] == '@' ? NULL : g_strndup(name, (size_t)(user - name - 1));
    if (!user_find(user, &source->uid, err))
        return false;
    if (source->uid == geteuid())
        return id ? open_job(source, id, err) : open_latest(source, err);
    g_autoptr(GPtrArray) keepers = keepers_find(KEEPERS_TIMEOUT_MS);
    for (guint i = 0; i < keepers->len; i++) {
        struct keeper *keeper = keepers->pdata[i];
        if (!flag_at(keeper->status, "system"))
            continue;
        connection_set_owner(keeper->connection, source->uid);
        const bool is_open = open_at(source, keeper, id, err);
        if (!is_open && err->code == ERROR_NOT_FOUND)
            error_set(err, ERROR_NOT_FOUND, "%s has no job%s%.64s; perfctl jobs --user lists them",
                      user, id ? " " : "s", id ? id : "");
        return is_open;
    }
    return error_set(err, ERROR_NOT_FOUND,
                     "only a system daemon knows other users' jobs, and none is running");
}

struct source *source_open(const char *name, struct error *err)
{
    struct source *source = g_new0(struct source, 1);
    source->uid = geteuid();
    bool is_open = !name               ? open_latest(source, err)
                   : is_number(name)   ? open_number(source, name, err)
                   : names_owner(name) ? open_of_owner(source, name, err)
                                       : open_path(source, name, err);
    if (is_open)
        return source;
    source_close(source);
    return NULL;
}
