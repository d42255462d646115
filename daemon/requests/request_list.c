/* job.list and job.users */
#include "daemon/control/access.h"
#include "daemon/requests/query.h"
#include "daemon/requests/requests.h"
#include "lib/analysis/analysis.h"
#include "lib/store/catalog.h"

/* Bounds the memory of one answer; "before" asks for the next. */
#define PAGE_JOBS 5000

static json_t *answer_list(struct query *query)
{
    struct job_choice choice;
    uint64_t omitted;
    if (!job_choice_read(&choice, query->request->body, &query->error))
        return NULL;
    choice.limit = choice.limit ? MIN(choice.limit, PAGE_JOBS) : PAGE_JOBS;
    json_t *jobs = catalog_summaries((struct shelf){query->state_dir, query->request->uid}, &choice,
                                     query->snapshots, analysis_summary, &omitted);
    return json_pack("{so so*}", "jobs", jobs, "omitted",
                     omitted ? json_integer((json_int_t)omitted) : NULL);
}

void handle_job_list(struct request *request)
{
    query_submit(request, answer_list);
}

static json_t *answer_users(struct query *query)
{
    return json_pack("{so}", "uids", catalog_users_json(query->state_dir));
}

void handle_job_users(struct request *request)
{
    struct error err;
    if (access_needs_operator(request, &err))
        query_submit(request, answer_users);
    else
        request_fail(request, &err);
}
