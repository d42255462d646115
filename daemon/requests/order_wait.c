#include "daemon/requests/order_wait.h"

#include "daemon/jobs/jobs.h"
#include "daemon/relay/spool_down.h"
#include "lib/analysis/core/rank_list.h"
#include "lib/analysis/core/result.h"
#include "lib/analysis/core/scope.h"
#include "lib/model/hosts.h"
#include "lib/wire/procfs.h"

#define POLL_MS 5
#define PROCESSES_PER_POLL_MS 200 /* a large job is looked at less often */
/* A process with no event so far may be a rank that is about to begin, or a shell's helper. It gets
 * the time that a healthy one needs, and is never named. */
#define HELPER_PATIENCE_US 250000

static const char *const outcome_names[OUTCOME_NONE] = {
    "applied", "unconcerned", "refused", "replaced", "stopped", "silent", "cut_off"};

struct waiting {
    struct request *request;
    char *id; /* the job may leave memory meanwhile */
    struct awaited_order order;
    uint64_t revision;
    int64_t start_us;
    int64_t timeout_us;
    struct event *timer;
};

static bool is_awaited(const struct waiting *waiting, const struct job *job, int64_t waited_us)
{
    g_autoptr(GPtrArray) processes =
        waited_us < HELPER_PATIENCE_US ? g_ptr_array_ref(job->processes) : job_measured(job);
    for (guint i = 0; i < processes->len; i++)
        if (waiting->order.outcome_of(&waiting->order, processes->pdata[i]) == OUTCOME_SILENT &&
            !process_is_cut_off(job, processes->pdata[i]))
            return true;
    return false;
}

static bool is_stopped(const struct job *job, const struct process *process)
{
    struct procfs_stat stat;
    if (process->host != job->host)
        return process->halt != HALT_NONE;
    return process->pid > 0 && procfs_stat(process->pid, &stat) &&
           g_ascii_toupper(stat.state) == 'T';
}

static enum order_outcome explained(enum order_outcome outcome, const struct job *job,
                                    const struct process *process)
{
    if (outcome != OUTCOME_SILENT)
        return outcome;
    return process_is_cut_off(job, process) ? OUTCOME_CUT_OFF
           : is_stopped(job, process)       ? OUTCOME_STOPPED
                                            : outcome;
}

/* Returns whether any member has that outcome. */
static bool add_outcome(json_t *outcomes, const struct waiting *waiting, const struct scope *scope,
                        enum order_outcome wanted)
{
    g_autoptr(GArray) ranks = rank_set_create();
    const char *reason = NULL;
    uint64_t processes = 0;
    for (guint i = 0; i < scope->members->len; i++) {
        const struct member *member = scope_member(scope, i);
        enum order_outcome outcome = waiting->order.outcome_of(&waiting->order, member->process);
        if (explained(outcome, scope->job, member->process) != wanted)
            continue;
        rank_set_add(ranks, member->rank);
        reason = wanted == OUTCOME_REFUSED ? member->process->refusal : NULL;
        processes++;
    }
    if (processes == 0)
        return false;
    json_t *object = add_object(outcomes);
    put_text(object, "outcome", outcome_names[wanted]);
    rank_set_put(ranks, object);
    put_count(object, "processes", processes);
    put_text(object, "reason", reason);
    return true;
}

static json_t *describe(const struct waiting *waiting, const struct job *job, int64_t waited_us)
{
    json_t *result = json_object();
    put_text(result, "id", job->id);
    put_count(result, "version", waiting->order.version);
    json_object_update(result, waiting->order.facts);
    put_real(result, "waited_s", seconds_of(waited_us * 1000));
    json_t *outcomes = put_array(result, "outcomes");
    struct scope scope;
    scope_whole(&scope, job);
    bool is_complete = true;
    for (enum order_outcome outcome = OUTCOME_APPLIED; outcome < OUTCOME_NONE; outcome++)
        if (add_outcome(outcomes, waiting, &scope, outcome) && outcome > OUTCOME_UNCONCERNED)
            is_complete = false;
    if (waiting->order.add_facts)
        waiting->order.add_facts(result, &scope);
    scope_clear(&scope);
    put(result, "complete", json_boolean(is_complete));
    return result;
}

static void answer(const struct waiting *waiting, const struct job *job, int64_t waited_us)
{
    json_auto_t *result = job ? describe(waiting, job, waited_us) : NULL;
    struct error err;
    if (job &&
        (job->state == JOB_RUNNING || json_array_size(json_object_get(result, "outcomes")))) {
        request_succeed(waiting->request, json_incref(result));
        return;
    }
    error_set(&err, ERROR_NOT_FOUND, "the job ended before it could apply %s", waiting->order.what);
    request_fail(waiting->request, &err);
}

static void look_again(void *waiting)
{
    event_active(((struct waiting *)waiting)->timer, EV_TIMEOUT, 0);
}

static void look(evutil_socket_t fd G_GNUC_UNUSED, short events G_GNUC_UNUSED, void *data)
{
    struct waiting *waiting = data;
    struct request *request = waiting->request;
    struct live_job *live = jobs_find_id(request->daemon->jobs, request->uid, waiting->id);
    int64_t waited_us = g_get_monotonic_time() - waiting->start_us;
    if (live && waited_us < waiting->timeout_us && !request->daemon->is_stopping &&
        (!live_job_has_tried(live, waiting->revision) ||
         is_awaited(waiting, live->job, waited_us))) {
        timer_start(waiting->timer, POLL_MS + live->job->processes->len / PROCESSES_PER_POLL_MS);
        return;
    }
    if (live && waiting->order.awaits_spool && !request->daemon->is_stopping) {
        waiting->order.awaits_spool = false;
        waiting->timeout_us = 0;
        spool_down_flush(live, look_again, waiting);
        return;
    }
    answer(waiting, live ? live->job : NULL, waited_us);
    event_free(waiting->timer);
    g_clear_pointer(&waiting->order.ranks, g_array_unref);
    json_decref(waiting->order.facts);
    g_free(waiting->id);
    g_free(waiting);
}

void order_wait(struct request *request, struct live_job *live, struct awaited_order order,
                int64_t timeout_ns)
{
    struct waiting *waiting = g_new(struct waiting, 1);
    *waiting = (struct waiting){
        .request = request,
        .id = g_strdup(live->job->id),
        .order = order,
        .revision = live->job->revision,
        .start_us = g_get_monotonic_time(),
        .timeout_us = timeout_ns / 1000,
        .timer = evtimer_new(request->daemon->base, look, waiting),
    };
    timer_start(waiting->timer, POLL_MS);
}

void order_give(struct request *request, struct live_job *live, struct awaited_order order,
                int64_t timeout_ns)
{
    live_job_store(live, NULL, NULL);
    orders_issue(live);
    order_wait(request, live, order, timeout_ns);
}
