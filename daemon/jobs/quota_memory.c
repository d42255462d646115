#include "daemon/jobs/quota_memory.h"

#include "daemon/jobs/jobs.h"
#include "daemon/jobs/sources.h"
#include "lib/model/weight.h"

#define FRESH_US 250000
#define SOURCE_BYTES (16 << 10) /* beside the model: scoring, and the copies of a checkpoint */

static void weigh_job(const struct live_job *live, struct account *account)
{
    account->memory_bytes += QUOTA_JOB_BYTES + job_weight(live->job) + batch_bytes(live);
    for (guint i = 0; i < live->sources->len; i++) {
        const struct source *source = live->sources->pdata[i];
        account->processes += source->watch != NULL;
        account->memory_bytes += SOURCE_BYTES;
        if (source->names)
            account->memory_bytes +=
                (uint64_t)source->names->len * g_array_get_element_size(source->names);
    }
}

static void weigh(const struct daemon *daemon, struct account *account)
{
    const GPtrArray *jobs = jobs_all(daemon->jobs);
    account->memory_bytes = account->unweighed_bytes = account->processes = 0;
    for (guint i = 0; i < jobs->len; i++)
        if (((const struct live_job *)jobs->pdata[i])->job->uid == account->uid)
            weigh_job(jobs->pdata[i], account);
    account->weighed_us = g_get_monotonic_time();
}

void quota_memory_refresh(const struct daemon *daemon, struct account *account)
{
    if (g_get_monotonic_time() - account->weighed_us > FRESH_US)
        weigh(daemon, account);
}

bool quota_memory_take(const struct daemon *daemon, struct account *account, uint64_t growth,
                       bool is_last)
{
    const uint64_t quota = daemon->config->quota_memory_bytes;
    const uint64_t limit = is_last ? quota + quota / 2 : quota;
    if (!quota)
        return true;
    const uint64_t room = quota - MIN(quota, account->memory_bytes);
    if (!account->weighed_us || account->unweighed_bytes > MAX(room / 4, quota / 16))
        weigh(daemon, account);
    if (account->memory_bytes + growth > limit)
        quota_memory_refresh(daemon, account);
    if (account->memory_bytes + growth > limit)
        return false;
    account->unweighed_bytes += growth;
    return true;
}
