/* The requests that only read: job.save and the analyses. */
#include "daemon/requests/query.h"
#include "daemon/requests/requests.h"
#include "lib/analysis/analysis.h"
#include "lib/store/store.h"

static json_t *answer_analysis(struct query *query)
{
    const char *name = query->request->name + strlen(ANALYSIS_PREFIX);
    struct job *job = query_job(query);
    json_t *result = job ? analysis_run(name, job, query->request->body, &query->error) : NULL;
    job_destroy(job);
    return result;
}

void handle_job_analysis(struct request *request)
{
    query_submit(request, answer_analysis);
}

void handle_filter_show(struct request *request)
{
    request->name = ANALYSIS_PREFIX "filter";
    handle_job_analysis(request);
}

static json_t *answer_save(struct query *query)
{
    struct job *job = query_job(query);
    query->payload = job ? store_image(job, &query->error) : NULL;
    json_t *result = query->payload ? json_pack("{so}", "job", analysis_summary(job)) : NULL;
    job_destroy(job);
    return result;
}

void handle_job_save(struct request *request)
{
    query_submit(request, answer_save);
}
