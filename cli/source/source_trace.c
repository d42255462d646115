/* A source's events. */
#include <unistd.h>

#include "cli/base/progress.h"
#include "cli/source/foreign.h"
#include "cli/source/job_spool.h"
#include "cli/source/source_state.h"
#include "lib/base/folders.h"
#include "lib/formats/otf2_reader.h"
#include "lib/spool/decoder/spool_trace.h"
#include "lib/spool/spool.h"
#include "lib/store/catalog.h"
#include "lib/trace/anchor.h"

/* Where the job's daemon writes it, or wrote it. */
static char *spool_place(const struct source *source)
{
    if (source->directory && (!source->connection || source->kept_in))
        return g_build_filename(source->directory, SPOOL_DIR, NULL);
    if (!source->state_dir)
        return NULL;
    const struct job served = {
        .id = source->id, .uid = source->uid, .directory = source->kept_in ? source->kept_in : ""};
    g_autofree char *dir =
        catalog_store_dir(source->state_dir, source->job ? source->job : &served);
    return g_build_filename(dir, SPOOL_DIR, NULL);
}

static bool fetch_spool(struct source *source, struct error *err)
{
    g_autoptr(GError) failure = NULL;
    g_autofree char *copy = g_dir_make_tmp("perfd-spool-XXXXXX", &failure);
    if (!copy)
        return error_set(err, ERROR_FAILED, "%s; set TMPDIR to a place for the trace",
                         failure->message);
    struct progress *progress = progress_begin("copying the trace");
    source->spool_is_copy = job_spool_fetch(source->connection, source->id, copy, progress, err);
    progress_end(progress);
    if (source->spool_is_copy)
        source->spool = g_steal_pointer(&copy);
    else
        folder_remove(copy);
    return source->spool_is_copy;
}

const char *source_spool(struct source *source, struct error *err)
{
    if (source->spool)
        return source->spool;
    if (source->foreign) {
        error_set(err, ERROR_NOT_FOUND, "another tool's file has no spool");
        return NULL;
    }
    if (!source->job && !job_spool_flush(source->connection, source->id, err) &&
        !connection_is_broken(source->connection))
        return NULL;
    g_autofree char *place = spool_place(source);
    if (place && access(place, R_OK | X_OK) == 0)
        source->spool = g_steal_pointer(&place);
    else if (!source->job && !source->kept_in && !fetch_spool(source, err) &&
             err->code != ERROR_NOT_FOUND)
        return NULL;
    if (!source->spool)
        error_set(err, ERROR_NOT_FOUND,
                  "job %s has no trace; record one with perfctl run --trace, or with perfctl trace "
                  "start while a job runs",
                  source->job ? source->job->id : source->id);
    return source->spool;
}

/* An imported job has only its profile. */
static void point_to_original(const struct job *job, struct error *err)
{
    for (guint i = 0; job && i < job->settings->len; i++) {
        const struct metadatum *setting = &g_array_index(job->settings, struct metadatum, i);
        if (strcmp(setting->key, IMPORT_PATH) == 0)
            error_set(err, ERROR_NOT_FOUND,
                      "an imported experiment has no events; if %s is a trace, name that instead",
                      setting->value);
    }
}

struct trace *source_trace(struct source *source, struct error *err)
{
    if (source->foreign)
        return foreign_trace(source->foreign, err);
    const char *spool = source_spool(source, err);
    struct trace *trace = spool ? spool_trace_open(spool, err) : NULL;
    if (trace || err->code != ERROR_NOT_FOUND)
        return trace;
    const char *directory = source_directory(source);
    g_autofree char *anchor =
        directory ? g_build_filename(directory, OTF2_ANCHOR_FILE, NULL) : NULL;
    if (anchor && g_file_test(anchor, G_FILE_TEST_EXISTS))
        return otf2_trace_open(anchor, err);
    point_to_original(source->job, err);
    return NULL;
}
