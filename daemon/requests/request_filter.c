/* filter.set and filter.clear: check the request in a worker, then give the job a new version. */
#include "daemon/base/workers.h"
#include "daemon/jobs/ingest.h"
#include "daemon/jobs/orders.h"
#include "daemon/jobs/quotas.h"
#include "daemon/requests/order_ranks.h"
#include "daemon/requests/order_wait.h"
#include "daemon/requests/requests.h"
#include "lib/analysis/core/options.h"
#include "lib/model/job_filters.h"
#include "lib/model/rank_set.h"

#define NAME_BYTES_MAX 4096

struct setting {
    struct request *request;
    const char *id; /* this and the name are the request's */
    const char *name;
    char *ranks;
    int64_t timeout_ns;
    GBytes *text;
    struct job *snapshot;
    uint32_t rule_count;
    bool is_valid;
    struct error error;
};

static void setting_destroy(struct setting *setting)
{
    job_destroy(setting->snapshot);
    g_bytes_unref(setting->text);
    g_free(setting->ranks);
    g_free(setting);
}

static bool check_text(struct setting *setting)
{
    struct filter_error fault;
    struct filter *filter = job_parse_live_filter(setting->snapshot, setting->text, &fault);
    if (!filter)
        return filter_error_explain(&fault, setting->name ? setting->name : "the filter",
                                    &setting->error);
    setting->rule_count = filter->rule_count;
    filter_destroy(filter);
    return true;
}

static void check(void *task)
{
    struct setting *setting = task;
    setting->is_valid =
        check_text(setting) &&
        (!setting->ranks || order_ranks_check(setting->snapshot, &setting->ranks, &setting->error));
}

/* A process may have a version from a daemon that died before it could store it. */
static uint32_t next_version(const struct job *job)
{
    uint32_t latest = 0;
    for (guint i = 0; i < job->filters->len; i++)
        latest = MAX(latest, job_filter_at(job, i)->version);
    for (guint i = 0; i < job->processes->len; i++) {
        const struct process *process = job->processes->pdata[i];
        const struct filter_term *term = process_filter_term(process);
        latest = MAX(latest, MAX(term ? term->version : 0, process->refused_version));
    }
    return latest + 1;
}

static enum order_outcome outcome_of(const struct awaited_order *order,
                                     const struct process *process)
{
    const uint32_t version = order->version;
    if (process->is_runner || (order->ranks && !rank_set_has(order->ranks, process->rank)))
        return OUTCOME_NONE;
    const struct filter_term *terms = (const struct filter_term *)process->filter_terms->data;
    guint count = process->filter_terms->len;
    while (count && terms[count - 1].version > version)
        count--;
    if (count && terms[count - 1].version == version)
        return OUTCOME_APPLIED;
    if (process->ending != WIRE_RUNNING)
        return OUTCOME_NONE;
    if (process->refused_version == version)
        return OUTCOME_REFUSED;
    return count < process->filter_terms->len ? OUTCOME_REPLACED : OUTCOME_SILENT;
}

static bool install(const struct setting *setting, struct error *err)
{
    struct live_job *live = request_running_job(setting->request, setting->id, err);
    if (!live)
        return false;
    struct job *job = live->job;
    if (!job_has_room_for_filter(job, g_bytes_get_size(setting->text)))
        return error_set(err, ERROR_LIMIT,
                         "a job may have %d versions of its filter, of %d MiB in all",
                         JOB_FILTERS_MAX, JOB_FILTER_MIB_MAX);
    if (!quota_admit_bytes(live->daemon, job->uid, g_bytes_get_size(setting->text), err))
        return false;
    const struct job_filter filter = {
        .version = next_version(job),
        .name = job_text(job, setting->name),
        .ranks = job_text(job, setting->ranks),
        .set_ns = job_now_ns(job),
        .text = g_bytes_ref(setting->text),
    };
    const struct awaited_order order = {
        .version = filter.version,
        .ranks = filter.ranks ? rank_set_parse(filter.ranks) : NULL,
        .outcome_of = outcome_of,
        .what = "the filter",
        .facts = json_pack("{sI sb}", "rules", (json_int_t)setting->rule_count, "cleared",
                           g_bytes_get_size(filter.text) == 0),
    };
    job_add_filter(job, filter);
    order_give(setting->request, live, order, setting->timeout_ns);
    return true;
}

static void finish(void *task)
{
    struct setting *setting = task;
    if (!setting->is_valid || !install(setting, &setting->error))
        request_fail(setting->request, &setting->error);
    setting_destroy(setting);
}

static bool read_request(struct setting *setting, struct error *err)
{
    const struct request *request = setting->request;
    if (!request_text(request, "job", &setting->id, err) ||
        !request_text(request, "name", &setting->name, err) ||
        !option_word(request->body, "ranks", &setting->ranks, err) ||
        !option_duration(request->body, "timeout_s", &setting->timeout_ns, err))
        return false;
    if (!setting->id || !setting->text)
        return error_set(err, ERROR_INVALID, "%s needs %s", request->name,
                         setting->id ? "a string under \"text\", or a payload" : "\"job\"");
    return ((!setting->name || strlen(setting->name) <= NAME_BYTES_MAX) &&
            (!setting->ranks || strlen(setting->ranks) <= RANKS_BYTES_MAX)) ||
           error_set(err, ERROR_LIMIT,
                     "a filter's name may have %d bytes, and its list of ranks %d", NAME_BYTES_MAX,
                     RANKS_BYTES_MAX);
}

/* Takes `text`. */
static void submit(struct request *request, GBytes *text)
{
    struct setting *setting = g_new(struct setting, 1);
    *setting = (struct setting){.request = request, .text = text, .timeout_ns = ORDER_TIMEOUT_NS};
    ingest_drain(request->daemon->ingest);
    struct live_job *live =
        read_request(setting, &setting->error)
            ? request_running_job(setting->request, setting->id, &setting->error)
            : NULL;
    if (!live) {
        finish(setting);
        return;
    }
    setting->snapshot = job_snapshot(live->job);
    workers_submit_for(request->daemon->queries, request->asker, check, finish, setting);
}

void handle_filter_set(struct request *request)
{
    const char *text = json_string_value(json_object_get(request->body, "text"));
    submit(request, request->payload ? g_bytes_ref(request->payload)
                    : text           ? g_bytes_new(text, strlen(text))
                                     : NULL);
}

void handle_filter_clear(struct request *request)
{
    submit(request, g_bytes_new("", 0));
}
