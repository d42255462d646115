/* Bringing jobs back into memory from the catalog. */
#include "daemon/base/log.h"
#include "daemon/jobs/jobs_state.h"
#include "daemon/jobs/quotas.h"
#include "daemon/jobs/relay_hooks.h"
#include "daemon/jobs/sources.h"
#include "daemon/jobs/trace_ingest.h"
#include "lib/base/fields.h"
#include "lib/base/host.h"
#include "lib/spool/spool.h"
#include "lib/store/catalog.h"

static bool tell_counts(struct spool_writer *writer G_GNUC_UNUSED, void *context G_GNUC_UNUSED)
{
    return true;
}

static void do_nothing(void *context G_GNUC_UNUSED)
{
}

/* A killed daemon has written more events than its last checkpoint knows of. */
static void count_spool(struct live_job *live)
{
    g_autofree char *dir = catalog_store_dir(live->daemon->state_dir, live->job);
    g_autofree char *spool = g_build_filename(dir, SPOOL_DIR, NULL);
    if (g_file_test(spool, G_FILE_TEST_IS_DIR))
        trace_ingest_run(live->daemon->traces, live, tell_counts, do_nothing, NULL);
}

struct live_job *jobs_take_up(struct jobs *jobs, uid_t uid, const char *id)
{
    struct error err;
    struct job *job = catalog_read(jobs->daemon->state_dir, uid, id, &err);
    if (job)
        job->uid = uid; /* the catalog's word, not that of a file that the user can edit */
    struct live_job *live = job ? live_job_create(jobs->daemon, job, &err) : NULL;
    if (!live) {
        log_line("cannot go on with job %s of uid %u: %s", id, uid, err.message);
        return NULL;
    }
    g_ptr_array_add(jobs->list, live);
    sources_adopt(jobs->daemon->sources, live);
    jobs->daemon->relay->adopt(live);
    count_spool(live);
    live_job_settle(live);
    return live;
}

static struct live_job *take_up(struct jobs *jobs, uid_t uid, const json_t *summary)
{
    return jobs_take_up(jobs, uid, text_at(summary, "id"));
}

static bool is_from_here(const json_t *summary)
{
    return text_is(summary, "host", host_name());
}

void jobs_recover(struct jobs *jobs)
{
    g_autoptr(GArray) users = catalog_users(jobs->daemon->state_dir);
    for (guint i = 0; i < users->len; i++) {
        const struct shelf shelf = {jobs->daemon->state_dir, g_array_index(users, uid_t, i)};
        g_autoptr(GArray) marks = shelf_marks(shelf);
        for (guint k = marks->len; k-- > 0;) {
            json_auto_t *summary = catalog_summary(shelf, g_array_index(marks, uint64_t, k));
            if (is_from_here(summary))
                take_up(jobs, shelf.uid, summary);
        }
    }
}

struct live_job *jobs_revive(struct jobs *jobs, uid_t uid, const char *token)
{
    const struct shelf shelf = {jobs->daemon->state_dir, uid};
    g_autoptr(GArray) ids = catalog_index_recent(shelf, token), marks = shelf_marks(shelf);
    g_array_append_vals(ids, marks->data, marks->len);
    json_auto_t *newest = NULL;
    uint64_t newest_id = 0;
    for (guint i = 0; i < ids->len; i++) {
        const uint64_t id = g_array_index(ids, uint64_t, i);
        json_auto_t *summary = id > newest_id ? catalog_summary(shelf, id) : NULL;
        if (text_is(summary, "token", token) && is_from_here(summary)) {
            json_decref(newest);
            newest = json_incref(summary);
            newest_id = id;
        }
    }
    return newest && quota_admit_revival(jobs->daemon, uid) ? take_up(jobs, uid, newest) : NULL;
}
