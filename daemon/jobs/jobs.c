#include "daemon/jobs/jobs.h"

#include <malloc.h>

#include "daemon/jobs/ingest.h"
#include "daemon/jobs/jobs_state.h"
#include "daemon/jobs/pending.h"
#include "daemon/jobs/relay_hooks.h"
#include "daemon/jobs/scoring.h"
#include "daemon/jobs/sources.h"
#include "daemon/jobs/trace_ingest.h"

/* A job stays this long after its end, since a rank may start late, or a program come out of exec.
 */
#define LINGER_MS 10000

bool jobs_is_busy(const struct live_job *live)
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

/* Lets go of the jobs that have not changed from one sweep to the next. malloc would keep their
 * memory for good, and the node's next job may need it. */
static void sweep(evutil_socket_t fd G_GNUC_UNUSED, short events G_GNUC_UNUSED, void *data)
{
    struct jobs *jobs = data;
    const guint count = jobs->list->len;
    for (guint i = count; i-- > 0;) {
        struct live_job *live = jobs->list->pdata[i];
        void *revision = GSIZE_TO_POINTER(live->job->revision);
        if (jobs_is_busy(live))
            continue;
        if (g_hash_table_lookup(jobs->ended, live) != revision) {
            g_hash_table_insert(jobs->ended, live, revision);
            continue;
        }
        jobs_let_go(jobs, live);
    }
    if (jobs->list->len < count)
        malloc_trim(0);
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

void jobs_catch_up(struct daemon *daemon)
{
    ingest_drain(daemon->ingest);
    if (daemon->pending)
        pending_collect(daemon->pending);
    const GPtrArray *jobs = jobs_all(daemon->jobs);
    for (guint i = 0; i < jobs->len; i++)
        batch_release(jobs->pdata[i]);
}

bool jobs_are_active(const struct jobs *jobs)
{
    for (guint i = 0; i < jobs->list->len; i++)
        if (jobs_is_busy(jobs->list->pdata[i]))
            return true;
    return false;
}

void jobs_review(struct jobs *jobs)
{
    for (guint i = 0; i < jobs->list->len && !evtimer_pending(jobs->sweep_timer, NULL); i++)
        if (!jobs_is_busy(jobs->list->pdata[i]))
            timer_start(jobs->sweep_timer, LINGER_MS);
    jobs->daemon->check_idle(jobs->daemon);
}
