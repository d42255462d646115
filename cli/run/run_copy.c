#include "cli/run/run_copy.h"

#include "cli/base/command.h"
#include "cli/symbols/symbols.h"
#include "lib/store/database.h"
#include "lib/store/experiment.h"
#include "lib/store/store.h"

#define REFRESH_MS 1000
/* A large job is copied less often, so that copying takes at most a fiftieth of the time. */
#define PAUSE_PER_COPY_TIME 50

static bool copy_out(const struct run_job *job, bool with_names, struct error *err)
{
    g_autoptr(GBytes) image = NULL;
    json_auto_t *which = json_pack("{ss}", "job", job->id);
    json_auto_t *saved = connection_request(job->connection, "job.save", which, &image, err);
    if (!saved)
        return false;
    g_autoptr(sqlite3) db =
        with_names ? symbols_open_image(image, err) : store_image_open(image, err);
    return db && experiment_save(job->directory, db, err);
}

int run_copy_refresh(const struct run_job *job)
{
    if (job->daemon_stores || !job->is_first)
        return -1;
    struct error err; /* the last copy tells of a failure that lasts */
    int64_t start_us = g_get_monotonic_time();
    if (!job->connection || !copy_out(job, false, &err))
        return REFRESH_MS;
    return (int)MAX(REFRESH_MS, PAUSE_PER_COPY_TIME * (g_get_monotonic_time() - start_us) / 1000);
}

bool run_copy_complete(const struct run_job *job, const json_t *summary)
{
    struct error err;
    struct symbols *symbols = symbols_create();
    bool is_there = json_is_string(json_object_get(summary, "directory"));
    if (is_there && !store_resolve_sites_in(job->directory, symbols_resolve, symbols, &err))
        say("call sites have no names in the results: %s", err.message);
    if (!job->daemon_stores && !(is_there = copy_out(job, true, &err)))
        say("%s; the daemon still has the results: perfctl save %s DIR", err.message, job->id);
    symbols_destroy(symbols);
    return is_there;
}
