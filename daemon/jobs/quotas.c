#include "daemon/jobs/quotas.h"

#include "daemon/base/log.h"
#include "daemon/jobs/jobs.h"
#include "daemon/jobs/quota_disk.h"
#include "daemon/jobs/quota_memory.h"
#include "daemon/sockets/admission.h"

#define REVIEW_MS 1000
#define SOCKET_SHARE 4             /* of quota-memory, that may wait on each socket besides */
#define PROCESSES_PER_CONNECTION 2 /* a runner and its command have none */
#define GROWTH_PER_BYTE 32 /* a message of new call paths takes about this much in the model */

struct quotas {
    struct accounts *accounts;
    GHashTable *watched; /* the accounts that have jobs in memory, or no room on the disk */
    struct event *timer;
};

struct accounts *quotas_accounts(const struct daemon *daemon)
{
    return daemon->quotas ? daemon->quotas->accounts : NULL;
}

struct account *quotas_account(const struct daemon *daemon, uid_t uid)
{
    return daemon->quotas ? accounts_get(daemon->quotas->accounts, uid) : NULL;
}

static struct account *watch(struct daemon *daemon, uid_t uid)
{
    struct account *account = quotas_account(daemon, uid);
    if (account && g_hash_table_add(daemon->quotas->watched, account)) {
        quota_disk_measure(daemon, account);
        if (!evtimer_pending(daemon->quotas->timer, NULL))
            timer_start(daemon->quotas->timer, REVIEW_MS);
    }
    return account;
}

static void warn_jobs(const struct daemon *daemon, uid_t uid, const char *effect, const char *cause)
{
    g_autofree char *text = g_strdup_printf("%s, since %s", effect, cause);
    const GPtrArray *jobs = jobs_all(daemon->jobs);
    for (guint i = 0; i < jobs->len; i++) {
        struct live_job *live = jobs->pdata[i];
        if (live->job->uid == uid && live->job->state == JOB_RUNNING && live_job_warn(live, text))
            log_about(uid, "job %s of uid %u: %s", live->job->id, uid, text);
    }
}

static bool lacks_memory(const struct daemon *daemon, struct error *err)
{
    g_autofree char *quota =
        g_format_size_full(daemon->config->quota_memory_bytes, G_FORMAT_SIZE_IEC_UNITS);
    return error_set(err, ERROR_LIMIT,
                     "a user's jobs may take %s of the daemon's memory (quota-memory)", quota);
}

static bool lacks_connections(const struct account *account, struct error *err)
{
    return error_set(err, ERROR_LIMIT,
                     "a user may have %u processes connected to the daemon (quota-connections)",
                     account->limits->connections);
}

static void tell_of_sockets(const struct daemon *daemon, struct account *account)
{
    struct error why;
    if (atomic_exchange(&account->turned_away, 0) && !lacks_connections(account, &why))
        warn_jobs(daemon, account->uid,
                  "some processes may be missing until they end, and from a trace", why.message);
    if (atomic_exchange(&account->cut_off, 0) && !lacks_memory(daemon, &why))
        warn_jobs(daemon, account->uid, "reports or events may have been dropped", why.message);
}

static bool has_jobs(const struct daemon *daemon, uid_t uid)
{
    const GPtrArray *jobs = jobs_all(daemon->jobs);
    for (guint i = 0; i < jobs->len; i++)
        if (((const struct live_job *)jobs->pdata[i])->job->uid == uid)
            return true;
    return false;
}

static gboolean review_account(void *key, void *same G_GNUC_UNUSED, void *daemon)
{
    struct account *account = key;
    tell_of_sockets(daemon, account);
    if (!has_jobs(daemon, account->uid) && !quota_disk_is_used_up(daemon, account))
        return TRUE;
    quota_disk_measure(daemon, account);
    return FALSE;
}

static void review(evutil_socket_t fd G_GNUC_UNUSED, short events G_GNUC_UNUSED, void *data)
{
    struct daemon *daemon = data;
    g_hash_table_foreach_remove(daemon->quotas->watched, review_account, daemon);
    if (g_hash_table_size(daemon->quotas->watched))
        timer_start(daemon->quotas->timer, REVIEW_MS);
}

static void set_limits(const struct config *config, struct socket_limits *limits)
{
    const uint64_t connections = config->quota_connections ? config->quota_connections : UINT_MAX;
    limits->connections = (unsigned)MIN(connections, admission_user_connections());
    limits->bytes = config->quota_memory_bytes
                        ? (int64_t)(config->quota_memory_bytes / SOCKET_SHARE)
                        : INT64_MAX;
}

void quotas_renew(struct daemon *daemon)
{
    if (daemon->quotas)
        set_limits(daemon->config, accounts_limits(daemon->quotas->accounts));
}

struct quotas *quotas_create(struct daemon *daemon)
{
    struct quotas *quotas = g_new(struct quotas, 1);
    *quotas = (struct quotas){accounts_create(), g_hash_table_new(NULL, NULL),
                              evtimer_new(daemon->base, review, daemon)};
    set_limits(daemon->config, accounts_limits(quotas->accounts));
    return quotas;
}

void quotas_destroy(struct quotas *quotas)
{
    event_free(quotas->timer);
    g_hash_table_unref(quotas->watched);
    accounts_destroy(quotas->accounts);
    g_free(quotas);
}

bool quota_admit_job(struct daemon *daemon, uid_t uid, unsigned running, struct error *err)
{
    const struct config *config = daemon->config;
    struct account *account = watch(daemon, uid);
    if (config->quota_jobs && running >= config->quota_jobs)
        return error_set(err, ERROR_LIMIT, "a user may have %u jobs running (quota-jobs)",
                         (unsigned)config->quota_jobs);
    if (!account)
        return true;
    g_autofree char *quota = g_format_size_full(config->quota_disk_bytes, G_FORMAT_SIZE_IEC_UNITS);
    if (quota_disk_is_used_up(daemon, account))
        return error_set(err, ERROR_LIMIT,
                         "a user's jobs may take %s of the daemon's disk (quota-disk); remove some "
                         "with perfctl prune",
                         quota);
    return quota_admit_bytes(daemon, uid, QUOTA_JOB_BYTES, err);
}

bool quota_admit_process(struct daemon *daemon, uid_t uid, struct error *err)
{
    struct account *account = watch(daemon, uid);
    if (!account)
        return true;
    const unsigned limit = PROCESSES_PER_CONNECTION * account->limits->connections;
    if (account->processes >= limit)
        quota_memory_refresh(daemon, account);
    if (account->processes < limit) {
        account->processes++;
        return true;
    }
    account->turned_away++;
    return lacks_connections(account, err);
}

bool quota_admit_message(struct daemon *daemon, uid_t uid, size_t size, bool is_last,
                         struct error *err)
{
    struct account *account = watch(daemon, uid);
    if (account && is_last)
        tell_of_sockets(daemon, account); /* the job may end before the next review */
    if (!account || quota_memory_take(daemon, account, (uint64_t)size * GROWTH_PER_BYTE, is_last))
        return true;
    lacks_memory(daemon, err);
    warn_jobs(daemon, uid, "figures may be behind or missing", err->message);
    return false;
}

bool quota_admit_bytes(struct daemon *daemon, uid_t uid, size_t bytes, struct error *err)
{
    struct account *account = watch(daemon, uid);
    return !account || !bytes || quota_memory_take(daemon, account, bytes, false) ||
           lacks_memory(daemon, err);
}

bool quota_admit_revival(struct daemon *daemon, uid_t uid)
{
    struct account *account = watch(daemon, uid);
    const bool is_admitted = !account || quota_memory_take(daemon, account, QUOTA_JOB_BYTES, true);
    if (account && is_admitted)
        account->weighed_us = 0;
    return is_admitted;
}

void quota_forget_disk(struct daemon *daemon, uid_t uid)
{
    struct account *account = quotas_account(daemon, uid);
    if (!account)
        return;
    account->has_pruned = true;
    quota_disk_measure(daemon, account);
    account->knows_disk = false;
}

static json_t *describe(bool is_known, uint64_t used, uint64_t limit)
{
    return json_pack("{so so}", "used", is_known ? json_integer((json_int_t)used) : json_null(),
                     "limit", limit ? json_integer((json_int_t)limit) : json_null());
}

json_t *quotas_describe(struct daemon *daemon, uid_t uid, unsigned running)
{
    const struct config *config = daemon->config;
    struct account *account = watch(daemon, uid);
    if (!account)
        return json_null();
    quota_memory_refresh(daemon, account);
    return json_pack("{so so so so}", "jobs", describe(true, running, config->quota_jobs),
                     "connections", describe(false, 0, account->limits->connections), "memory",
                     describe(true, account->memory_bytes, config->quota_memory_bytes), "disk",
                     describe(account->knows_disk, account->disk_bytes, config->quota_disk_bytes));
}
