#include "cli/source/source.h"

#include "cli/base/command.h"
#include "cli/source/foreign.h"
#include "cli/source/source_state.h"
#include "cli/symbols/naming.h"
#include "cli/symbols/symbols.h"
#include "lib/analysis/analysis.h"
#include "lib/base/folders.h"
#include "lib/store/catalog.h"
#include "lib/store/database.h"
#include "lib/store/store.h"

void source_close(struct source *source)
{
    if (!source)
        return;
    if (source->connection)
        connection_close(source->connection);
    job_destroy(source->job);
    foreign_close(source->foreign);
    naming_destroy(source->naming);
    if (source->spool_is_copy)
        folder_remove(source->spool);
    g_free(source->spool);
    g_free(source->kept_in);
    g_free(source->id);
    g_free(source->directory);
    g_free(source->state_dir);
    g_free(source);
}

/* A private daemon stops when idle, which may be between two requests. Leaves `job` NULL, and the
 * request's error standing, if the daemon is still there or the disk has nothing. */
static void fall_back_to_disk(struct source *source)
{
    if (!connection_is_broken(source->connection))
        return;
    struct error err;
    source->job = source->directory
                      ? store_read(source->directory, &err)
                      : catalog_read(source->state_dir, source->uid, source->id, &err);
    if (source->job)
        job_notice_deaths(source->job);
}

static json_t *ask(struct source *source, const char *name, json_t *options, GBytes **payload,
                   struct error *err)
{
    g_autofree char *request = g_strconcat(ANALYSIS_PREFIX, name, NULL);
    json_auto_t *arguments = options ? json_copy(options) : json_object();
    json_object_set_new(arguments, "job", json_string(source->id));
    json_t *result = connection_request(source->connection, request, arguments, payload, err);
    if (!result)
        fall_back_to_disk(source);
    return result;
}

bool source_is_foreign(const struct source *source)
{
    return source->foreign != NULL;
}

void source_set_time_unit(struct source *source, double unit_s)
{
    source->time_unit_s = unit_s;
    if (unit_s > 0 && !source->foreign)
        say("warning: --time-unit was ignored, since only another tool's file can lack a unit");
}

struct source *source_open_in(const char *name, double unit_s, struct error *err)
{
    struct source *source = source_open(name, err);
    if (source)
        source_set_time_unit(source, unit_s);
    return source;
}

static bool read_if_foreign(struct source *source, struct error *err)
{
    if (source->foreign && !source->job)
        source->job = foreign_job(source->foreign, source->time_unit_s, err);
    return !source->foreign || source->job;
}

json_t *source_analyse(struct source *source, const char *analysis, json_t *options,
                       struct error *err)
{
    if (!read_if_foreign(source, err))
        return NULL;
    json_t *result = source->job ? NULL : ask(source, analysis, options, NULL, err);
    return source->job ? analysis_run(analysis, source->job, options, err) : result;
}

struct naming *source_naming(struct source *source)
{
    if (!source->naming)
        source->naming = naming_create();
    return source->naming;
}

struct connection *source_daemon(struct source *source, const char **id, struct error *err)
{
    const struct job *job = source->job;
    *id = source->id;
    if (source->foreign)
        error_set(err, ERROR_INVALID, "a file is no running job; perfctl jobs lists your jobs");
    else if (job && job->state == JOB_RUNNING)
        error_set(err, ERROR_NOT_FOUND, "no daemon here serves job %s, which was started on %s",
                  job->id, job->host);
    else if (job)
        error_set(err, ERROR_INVALID, "job %s is not running (%s); perfctl jobs lists your jobs",
                  job->id, job_state_name(job->state));
    return job ? NULL : source->connection;
}

GBytes *source_image(struct source *source, struct error *err)
{
    if (!read_if_foreign(source, err))
        return NULL;
    for (guint i = 0; source->foreign && i < source->job->warnings->len; i++)
        say("warning: %s", (const char *)source->job->warnings->pdata[i]);
    GBytes *image = NULL;
    json_auto_t *result = source->job ? NULL : ask(source, "save", NULL, &image, err);
    if (result && !image)
        error_set(err, ERROR_FAILED, "the daemon sent no database");
    return source->job ? store_image(source->job, err) : image;
}

struct job *source_job(struct source *source, struct error *err)
{
    if (source->foreign)
        return foreign_job(source->foreign, source->time_unit_s, err);
    g_autoptr(GBytes) image = source_image(source, err);
    g_autoptr(sqlite3) db = symbols_open_image(image, err);
    return db ? store_read_database(db, err) : NULL;
}

bool source_freeze(struct source *source, struct error *err)
{
    if (!source->job)
        source->job = source_job(source, err);
    return source->job != NULL;
}

const char *source_directory(const struct source *source)
{
    if (source->directory || !source->job)
        return source->directory ? source->directory : source->kept_in;
    return source->job->directory[0] ? source->job->directory : NULL;
}
