/* trace.start, trace.stop and trace.flush, for a running job. */
#include "daemon/jobs/ingest.h"
#include "daemon/jobs/orders.h"
#include "daemon/requests/order_ranks.h"
#include "daemon/requests/order_wait.h"
#include "daemon/requests/requests.h"
#include "lib/analysis/core/options.h"
#include "lib/analysis/core/result.h"
#include "lib/analysis/core/trace_use.h"
#include "lib/model/rank_set.h"

static enum order_outcome outcome_of_switch(const struct awaited_order *order,
                                            const struct process *process)
{
    const uint32_t version = trace_switch_version(process->trace.version);
    if (process->is_runner || (order->ranks && !rank_set_has(order->ranks, process->rank)))
        return OUTCOME_NONE;
    if (version == order->version)
        return OUTCOME_APPLIED;
    if (process->ending != WIRE_RUNNING)
        return OUTCOME_NONE;
    return version > order->version ? OUTCOME_REPLACED : OUTCOME_SILENT;
}

static enum order_outcome outcome_of_flush(const struct awaited_order *order,
                                           const struct process *process)
{
    if (!trace_is_flushable(process))
        return OUTCOME_NONE;
    return trace_owes_flush(process, order->version) ? OUTCOME_SILENT : OUTCOME_APPLIED;
}

/* A process may have a version from a daemon that died before it could store it. */
static uint32_t next_version(const struct job *job)
{
    const guint count = job->trace_switches->len;
    uint32_t latest = count ? job_trace_switch_at(job, count - 1)->version : 0;
    for (guint i = 0; i < job->processes->len; i++) {
        const struct process *process = job->processes->pdata[i];
        latest = MAX(latest, trace_switch_version(process->trace.version));
    }
    return latest + 1;
}

static struct live_job *job_to_order(const struct request *request, int64_t *timeout_ns,
                                     struct error *err)
{
    const char *id;
    *timeout_ns = ORDER_TIMEOUT_NS;
    if (!request_text(request, "job", &id, err) ||
        !option_duration(request->body, "timeout_s", timeout_ns, err))
        return NULL;
    if (!id) {
        error_set(err, ERROR_INVALID, "%s needs \"job\"", request->name);
        return NULL;
    }
    ingest_drain(request->daemon->ingest);
    return request_running_job(request, id, err);
}

static bool read_ranks(const json_t *body, struct job *job, const char **ranks, struct error *err)
{
    g_autofree char *text = NULL;
    if (!option_word(body, "ranks", &text, err))
        return false;
    if (text && strlen(text) > RANKS_BYTES_MAX)
        return error_set(err, ERROR_LIMIT, "a list of ranks may have %d bytes", RANKS_BYTES_MAX);
    if (text && !order_ranks_check(job, &text, err))
        return false;
    *ranks = job_text(job, text);
    return true;
}

/* Left out, "wait" is as the job was started. */
static bool read_start(const json_t *body, const struct job *job, struct trace_switch *change,
                       struct error *err)
{
    int64_t for_ns = 0;
    for (guint i = 0; i < job->settings->len; i++)
        change->waits |=
            g_str_equal(g_array_index(job->settings, struct metadatum, i).key, "trace-wait");
    if (!option_duration(body, "for_s", &for_ns, err) ||
        !option_duration(body, "last_s", &change->keep_ns, err) ||
        !option_flag(body, "wait", &change->waits, err))
        return false;
    change->stop_ns = for_ns ? change->set_ns + for_ns : 0;
    return true;
}

static json_t *facts_of(const struct job *job, const struct trace_switch *change)
{
    json_t *facts = json_pack("{sb}", "on", change->is_on);
    put_real(facts, "for_s", change->stop_ns ? seconds_of(change->stop_ns - change->set_ns) : NAN);
    put_real(facts, "stop_time",
             change->stop_ns ? seconds_of(change->stop_ns + job_clock_step_ns(job)) : NAN);
    put_real(facts, "last_s", change->keep_ns ? seconds_of(change->keep_ns) : NAN);
    return facts;
}

static bool switch_trace(struct request *request, bool is_on, struct error *err)
{
    int64_t timeout_ns;
    struct live_job *live = job_to_order(request, &timeout_ns, err);
    struct trace_switch change = {.is_on = is_on, .set_ns = live ? job_now_ns(live->job) : 0};
    if (!live || !read_ranks(request->body, live->job, &change.ranks, err) ||
        (is_on && !read_start(request->body, live->job, &change, err)))
        return false;
    change.version = next_version(live->job);
    /* Past the limit, tracing can still be stopped. */
    if (change.version > (is_on ? TRACE_SWITCHES_MAX : trace_switch_version(UINT32_MAX)))
        return error_set(err, ERROR_LIMIT, "a job's tracing may be switched %d times",
                         TRACE_SWITCHES_MAX);
    const struct awaited_order order = {
        .version = change.version,
        .ranks = change.ranks ? rank_set_parse(change.ranks) : NULL,
        .outcome_of = outcome_of_switch,
        .what = "the switch",
        .facts = facts_of(live->job, &change),
    };
    job_add_trace_switch(live->job, change);
    order_give(request, live, order, timeout_ns);
    return true;
}

void handle_trace_start(struct request *request)
{
    struct error err;
    if (!switch_trace(request, true, &err))
        request_fail(request, &err);
}

void handle_trace_stop(struct request *request)
{
    struct error err;
    if (!switch_trace(request, false, &err))
        request_fail(request, &err);
}

void handle_trace_flush(struct request *request)
{
    struct error err;
    int64_t timeout_ns;
    struct live_job *live = job_to_order(request, &timeout_ns, &err);
    if (!live) {
        request_fail(request, &err);
        return;
    }
    const struct awaited_order order = {
        .version = orders_flush_trace(live),
        .outcome_of = outcome_of_flush,
        .what = "the flush",
        .awaits_spool = true,
        .facts = json_object(),
    };
    live_job_store(live, NULL, NULL);
    order_wait(request, live, order, timeout_ns);
}
