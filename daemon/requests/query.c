#include "daemon/requests/query.h"

#include "daemon/base/workers.h"
#include "daemon/jobs/ingest.h"
#include "daemon/jobs/jobs.h"
#include "daemon/requests/requests.h"
#include "lib/store/catalog.h"

struct task {
    struct query query;
    struct request *request;
    query_answer answer;
    GBytes *reply;
};

static void destroy_snapshot(void *job)
{
    job_destroy(job);
}

static void work(void *data)
{
    struct task *task = data;
    json_t *result = task->answer(&task->query);
    task->reply = reply_encode(result, task->query.payload, &task->query.error);
    g_clear_pointer(&task->query.payload, g_bytes_unref);
    g_ptr_array_unref(task->query.snapshots);
}

static void done(void *data)
{
    g_autofree struct task *task = data;
    request_answer(task->request, task->reply);
}

void query_submit(struct request *request, query_answer answer)
{
    struct daemon *daemon = request->daemon;
    struct query query = {.request = request, .state_dir = daemon->state_dir};
    if (!request_text(request, "job", &query.id, &query.error)) {
        request_fail(request, &query.error);
        return;
    }
    ingest_drain(daemon->ingest);
    const GPtrArray *jobs = jobs_all(daemon->jobs);
    query.snapshots = g_ptr_array_new_with_free_func(destroy_snapshot);
    for (guint i = 0; i < jobs->len; i++) {
        struct live_job *live = jobs->pdata[i];
        if (live->job->uid == request->uid && (!query.id || strcmp(query.id, live->job->id) == 0))
            g_ptr_array_add(query.snapshots, live_job_snapshot(live));
    }
    struct task *task = g_new(struct task, 1);
    *task = (struct task){.query = query, .request = request, .answer = answer};
    workers_submit_for(daemon->queries, request->asker, work, done, task);
}

static struct job *read_stored(struct query *query, const char *id)
{
    struct job *job = catalog_read(query->state_dir, query->request->uid, id, &query->error);
    if (job)
        job_notice_deaths(job);
    return job;
}

struct job *query_job(struct query *query)
{
    g_autofree char *newest =
        query->id ? NULL : catalog_newest(query->state_dir, query->request->uid);
    const struct job *best = NULL;
    for (guint i = 0; i < query->snapshots->len; i++) {
        const struct job *job = query->snapshots->pdata[i];
        if (!best || catalog_compare_ids(job->id, best->id) > 0)
            best = job;
    }
    if (best && (!newest || catalog_compare_ids(best->id, newest) >= 0))
        return job_snapshot(best);
    return read_stored(query, query->id);
}
