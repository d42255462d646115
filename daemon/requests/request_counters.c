/* counters.set: change which counters a running job reads, and where. */
#include "daemon/jobs/ingest.h"
#include "daemon/jobs/orders.h"
#include "daemon/requests/order_wait.h"
#include "daemon/requests/requests.h"
#include "lib/analysis/core/counted.h"
#include "lib/analysis/core/options.h"
#include "lib/wire/counter_names.h"
#include "lib/wire/line_patterns.h"

#define VERSIONS_MAX 10000

static enum order_outcome outcome_of(const struct awaited_order *order,
                                     const struct process *process)
{
    if (process->is_runner)
        return OUTCOME_NONE;
    if (process->counters_version >= order->version)
        return process->counters_version == order->version ? OUTCOME_APPLIED : OUTCOME_REPLACED;
    return process->ending == WIRE_RUNNING ? OUTCOME_SILENT : OUTCOME_NONE;
}

/* A process may have a version from a daemon that died before it could store it. */
static uint32_t next_version(const struct job *job)
{
    uint32_t latest = job->counters_version;
    for (guint i = 0; i < job->processes->len; i++)
        latest = MAX(latest, ((const struct process *)job->processes->pdata[i])->counters_version);
    return latest + 1;
}

static bool check_choice(const char *counters, const char *regions, struct error *err)
{
    struct counter_list list;
    if (!counter_list_read(&list, counters))
        return error_set(err, ERROR_INVALID, "\"counters\" must be " COUNTER_LIST_RULE);
    if (regions && (strlen(regions) > COUNTER_LIST_BYTES_MAX || !line_patterns_are_valid(regions)))
        return error_set(err, ERROR_INVALID,
                         "\"regions\" must be " COUNTER_REGIONS_RULE " and %d in all",
                         COUNTER_LIST_BYTES_MAX);
    return true;
}

static bool set_counters(struct request *request, struct error *err)
{
    const char *id, *counters, *regions;
    int64_t timeout_ns = ORDER_TIMEOUT_NS;
    if (!request_text(request, "job", &id, err) ||
        !request_text(request, "counters", &counters, err) ||
        !request_text(request, "regions", &regions, err) ||
        !option_duration(request->body, "timeout_s", &timeout_ns, err))
        return false;
    if (!id || !counters)
        return error_set(err, ERROR_INVALID, "%s needs \"job\" and \"counters\"", request->name);
    ingest_drain(request->daemon->ingest);
    struct live_job *live =
        check_choice(counters, regions, err) ? request_running_job(request, id, err) : NULL;
    if (!live)
        return false;
    if (live->job->counters_version >= VERSIONS_MAX)
        return error_set(err, ERROR_LIMIT, "a job's counters may be set %d times", VERSIONS_MAX);
    job_choose_counters(live->job, next_version(live->job), counters, regions);
    const struct awaited_order order = {
        .version = live->job->counters_version,
        .outcome_of = outcome_of,
        .what = "the counters",
        .add_facts = counted_put,
        .facts = json_pack("{ss ss?}", "counters", counters, "regions", regions),
    };
    order_give(request, live, order, timeout_ns);
    return true;
}

void handle_counters_set(struct request *request)
{
    struct error err;
    if (!set_counters(request, &err))
        request_fail(request, &err);
}
