#include "daemon/jobs/jobs.h"

#include <unistd.h>

#include "daemon/base/log.h"
#include "daemon/base/runtime.h"
#include "daemon/jobs/quotas.h"
#include "daemon/jobs/relay_hooks.h"
#include "daemon/jobs/scoring.h"
#include "daemon/jobs/sources.h"
#include "daemon/jobs/trace_ingest.h"
#include "daemon/link/link.h"
#include "lib/base/host.h"
#include "lib/spool/spool.h"
#include "lib/store/catalog.h"
#include "lib/store/experiment.h"
#include "lib/wire/runtime_dir.h"

/* A job stays this long after its end, since a rank may start late, or a program come out of exec.
 */
#define LINGER_MS 10000

struct jobs {
    struct daemon *daemon;
    GPtrArray *list;
    GHashTable *ended; /* the jobs that had ended at the last sweep, with their revisions */
    struct event *sweep_timer;
    uint64_t endings[JOB_IMPORTED + 1];
};

static bool is_active(const struct live_job *live)
{
    return live->job->state == JOB_RUNNING || live_job_is_unsaved(live) || live->archive.work ||
           live->archive.runner_is_closing || live->closings || scoring_is_busy(live) ||
           live->daemon->relay->is_busy(live);
}

static void destroy_job(void *data)
{
    struct live_job *live = data;
    live->daemon->relay->drop_children(live);
    trace_ingest_forget(live->daemon->traces, live);
    sources_forget(live->daemon->sources, live);
    live_job_destroy(live);
}

/* Lets go of the jobs that have not changed from one sweep to the next. */
static void sweep(evutil_socket_t fd G_GNUC_UNUSED, short events G_GNUC_UNUSED, void *data)
{
    struct jobs *jobs = data;
    for (guint i = jobs->list->len; i-- > 0;) {
        struct live_job *live = jobs->list->pdata[i];
        void *revision = GSIZE_TO_POINTER(live->job->revision);
        if (is_active(live))
            continue;
        if (g_hash_table_lookup(jobs->ended, live) != revision) {
            g_hash_table_insert(jobs->ended, live, revision);
            continue;
        }
        jobs_let_go(jobs, live);
    }
    jobs_review(jobs);
}

struct jobs *jobs_create(struct daemon *daemon)
{
    struct jobs *jobs = g_new(struct jobs, 1);
    *jobs = (struct jobs){
        .daemon = daemon,
        .list = g_ptr_array_new_with_free_func(destroy_job),
        .ended = g_hash_table_new(NULL, NULL),
        .sweep_timer = evtimer_new(daemon->base, sweep, jobs),
    };
    return jobs;
}

void jobs_destroy(struct jobs *jobs)
{
    event_free(jobs->sweep_timer);
    g_hash_table_unref(jobs->ended);
    g_ptr_array_unref(jobs->list);
    g_free(jobs);
}

const GPtrArray *jobs_all(const struct jobs *jobs)
{
    return jobs->list;
}

static struct live_job *find(struct jobs *jobs, uid_t uid, const char *id, const char *token)
{
    for (guint i = jobs->list->len; i-- > 0;) {
        struct live_job *live = jobs->list->pdata[i];
        if (live->job->uid == uid &&
            (id ? strcmp(live->job->id, id) : strcmp(live->job->token, token)) == 0)
            return live;
    }
    return NULL;
}

struct live_job *jobs_find_id(struct jobs *jobs, uid_t uid, const char *id)
{
    return find(jobs, uid, id, NULL);
}

struct live_job *jobs_find_token(struct jobs *jobs, uid_t uid, const char *token)
{
    return find(jobs, uid, NULL, token);
}

static bool has_text(const json_t *summary, const char *key, const char *text)
{
    return g_strcmp0(json_string_value(json_object_get(summary, key)), text) == 0;
}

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
    return jobs_take_up(jobs, uid, json_string_value(json_object_get(summary, "id")));
}

static bool is_from_here(const json_t *summary)
{
    return has_text(summary, "host", host_name());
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
        if (has_text(summary, "token", token) && is_from_here(summary)) {
            json_decref(newest);
            newest = json_incref(summary);
            newest_id = id;
        }
    }
    return newest && quota_admit_revival(jobs->daemon, uid) ? take_up(jobs, uid, newest) : NULL;
}

bool jobs_is_busy(const struct live_job *live)
{
    return is_active(live);
}

void jobs_keep(struct jobs *jobs, struct live_job *live)
{
    g_hash_table_remove(jobs->ended, live);
}

void jobs_let_go(struct jobs *jobs, struct live_job *live)
{
    jobs->endings[live->job->state] += live->came_running && !live->outflow;
    g_hash_table_remove(jobs->ended, live);
    g_ptr_array_remove(jobs->list, live);
}

uint64_t jobs_ended(const struct jobs *jobs, enum job_state state)
{
    return jobs->endings[state];
}

bool jobs_may_write_for(const struct jobs *jobs, uid_t uid)
{
    return !jobs->daemon->is_system && uid == geteuid() && !link_has_parent(jobs->daemon->link);
}

static bool has_room_for(const struct jobs *jobs, uid_t uid, struct error *err)
{
    unsigned count = 0;
    for (guint i = 0; i < jobs->list->len; i++) {
        const struct live_job *live = jobs->list->pdata[i];
        count += live->job->uid == uid && is_active(live);
    }
    return quota_admit_job(jobs->daemon, uid, count, err);
}

char *job_plan_directory(const struct job_plan *plan, const char *id)
{
    if (plan->output)
        return g_strdup(plan->output);
    g_autofree char *name = plan->cwd ? experiment_default_name(id, plan->start_ns) : NULL;
    return name ? g_build_filename(plan->cwd, name, NULL) : NULL;
}

/* Two state directories can give the same id in the same minute: the second name gets a suffix. */
static bool claim_directory(struct job *job, const struct job_plan *plan, struct error *err)
{
    g_autofree char *planned = job_plan_directory(plan, job->id);
    if (!planned)
        return true;
    if (!g_path_is_absolute(planned) || !g_utf8_validate(planned, -1, NULL))
        return error_set(err, ERROR_INVALID, "the path %s is not absolute, or not UTF-8", planned);
    g_autofree char *dir = g_strdup(planned);
    for (unsigned n = 2; !plan->output && g_file_test(dir, G_FILE_TEST_EXISTS); n++) {
        g_free(dir);
        dir = g_strdup_printf("%s.%u", planned, n);
    }
    job->directory = job_text(job, dir);
    return experiment_claim(dir, err);
}

static struct job *job_from_plan(const struct job_plan *plan, const char *id)
{
    struct job *job = job_create();
    job->id = job_text(job, id);
    job->uid = plan->uid;
    job->token = job_text(job, plan->token);
    job->host = job_text(job, host_name());
    job->command = job_text(job, plan->command ? plan->command : "");
    job->start_ns = plan->start_ns;
    return job;
}

/* perfctl looks for an id both at the system's daemon and at the user's own. */
static uint64_t ids_after(const struct daemon *daemon)
{
    if (link_has_parent(daemon->link))
        return COPY_IDS_AFTER;
    return g_str_equal(runtime_path(daemon->runtime), RUNTIME_DIR_SYSTEM) ? SYSTEM_IDS_AFTER : 0;
}

struct live_job *jobs_start(struct jobs *jobs, const struct job_plan *plan, struct error *err)
{
    const char *state_dir = jobs->daemon->state_dir;
    const uint64_t after = ids_after(jobs->daemon);
    g_autofree char *id = has_room_for(jobs, plan->uid, err)
                              ? catalog_allocate_after(state_dir, plan->uid, after, err)
                              : NULL;
    if (!id)
        return NULL;
    struct job *job = job_from_plan(plan, id);
    if (jobs->daemon->warning)
        job_warn(job, jobs->daemon->warning);
    struct live_job *live = NULL;
    if (!jobs_may_write_for(jobs, plan->uid) || claim_directory(job, plan, err))
        live = live_job_create(jobs->daemon, job, err);
    else
        job_destroy(job);
    if (live)
        g_ptr_array_add(jobs->list, live);
    else
        catalog_release(state_dir, plan->uid, id);
    return live;
}

void jobs_abandon(struct jobs *jobs, struct live_job *live)
{
    const uid_t uid = live->job->uid;
    g_autofree char *id = g_strdup(live->job->id);
    g_ptr_array_remove(jobs->list, live);
    catalog_release(jobs->daemon->state_dir, uid, id);
}

bool jobs_are_active(const struct jobs *jobs)
{
    for (guint i = 0; i < jobs->list->len; i++)
        if (is_active(jobs->list->pdata[i]))
            return true;
    return false;
}

void jobs_review(struct jobs *jobs)
{
    for (guint i = 0; i < jobs->list->len && !evtimer_pending(jobs->sweep_timer, NULL); i++)
        if (!is_active(jobs->list->pdata[i]))
            timer_start(jobs->sweep_timer, LINGER_MS);
    daemon_check_idle(jobs->daemon);
}
