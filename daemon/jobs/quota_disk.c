#include "daemon/jobs/quota_disk.h"

#include "daemon/base/workers.h"
#include "lib/store/catalog.h"

#define PROFILES_SHARE 10 /* of the quota, which events leave */
#define REST_FACTOR 100   /* times the CPU time of a measuring, which grows with the history */

struct measuring {
    struct daemon *daemon;
    struct account *account;
    int64_t written_before; /* by the spools; what comes during the count may be counted twice */
    uint64_t bytes;
    int64_t cpu_us;
};

static void allow(const struct measuring *measuring)
{
    const int64_t quota = (int64_t)measuring->daemon->config->quota_disk_bytes;
    struct spool_allowance *spool = &measuring->account->spool;
    const int64_t end = measuring->written_before + quota - (int64_t)measuring->bytes;
    spool->events_end = quota ? end - quota / PROFILES_SHARE : INT64_MAX;
    spool->end = quota ? end : INT64_MAX;
}

static void count(void *task)
{
    struct measuring *measuring = task;
    const int64_t before_us = workers_cpu_us();
    measuring->written_before = measuring->account->spool.written;
    measuring->bytes = catalog_stored_bytes(measuring->daemon->state_dir, measuring->account->uid);
    measuring->cpu_us = workers_cpu_us() - before_us;
}

static void finish(void *task)
{
    g_autofree struct measuring *measuring = task;
    struct account *account = measuring->account;
    account->is_measuring_disk = false;
    if (account->has_pruned) {
        quota_disk_measure(measuring->daemon, account);
        return;
    }
    account->disk_bytes = measuring->bytes;
    account->knows_disk = true;
    account->measure_us = g_get_monotonic_time() + REST_FACTOR * measuring->cpu_us;
    allow(measuring);
}

void quota_disk_measure(struct daemon *daemon, struct account *account)
{
    if (account->is_measuring_disk || daemon->is_stopping ||
        (!account->has_pruned && g_get_monotonic_time() < account->measure_us))
        return;
    struct measuring *measuring = g_new(struct measuring, 1);
    *measuring = (struct measuring){daemon, account, account->spool.written, 0, 0};
    if (!account->knows_disk)
        allow(measuring);
    account->is_measuring_disk = true;
    account->has_pruned = false;
    workers_submit_for(daemon->writers, account->uid, count, finish, measuring);
}

bool quota_disk_is_used_up(const struct daemon *daemon, const struct account *account)
{
    const uint64_t quota = daemon->config->quota_disk_bytes;
    return quota && account->knows_disk && account->disk_bytes >= quota;
}
