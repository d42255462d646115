/* job.close, when the command of a `perfctl run` has ended, and job.await, by which a daemon below
 * the root waits for the rest of that job. */
#include "daemon/jobs/jobs.h"
#include "daemon/jobs/runners.h"
#include "daemon/relay/asking.h"
#include "daemon/relay/replica.h"
#include "daemon/relay/spool_down.h"
#include "daemon/requests/requests.h"
#include "lib/analysis/analysis.h"
#include "lib/analysis/core/trace_use.h"

/* How long job.close waits for processes that outlive the command. After a failure the launcher may
 * have left them a second to die in. */
#define SURVIVOR_WAIT_MS 300
#define SURVIVOR_WAIT_AFTER_FAILURE_MS 2000
#define SURVIVOR_POLL_MS 5
#define OTHER_HOSTS_WAIT_MS 8000 /* enough to find that one is lost, and to give it up */

struct closing {
    struct request *request;
    struct live_job *live;
    struct event *timer;
    int64_t start_us;
    int64_t wait_ms;
    bool is_last;
    bool is_runners; /* else it is job.await */
};

static void answer_with_copy(struct request *request, void *result)
{
    request_succeed(request, json_incref(result));
}

static void forget_result(void *result)
{
    json_decref(result);
}

static void finish_closing(void *context, bool stored G_GNUC_UNUSED)
{
    g_autofree struct closing *closing = context;
    struct live_job *live = closing->live;
    live->closings--;
    if (closing->is_last && closing->is_runners) {
        live->archive.runner_is_closing = false;
        live->archive.end_is_seen_to = live->job->state != JOB_RUNNING;
    }
    json_t *result =
        json_pack("{so sb}", "job", analysis_summary(live->job), "last", closing->is_last);
    if (!closing->is_last || !closing->is_runners || !live->outflow ||
        !asking_pass_up(closing->request, "job.await", answer_with_copy, result, forget_result))
        request_succeed(closing->request, result);
}

static void store_closed(void *context)
{
    struct closing *closing = context;
    live_job_store(closing->live, finish_closing, closing);
}

static bool must_wait(const struct closing *closing)
{
    const struct live_job *live = closing->live;
    const bool awaits_hosts =
        !live->outflow && !live->daemon->is_stopping && replica_is_awaited(live);
    return closing->is_last && live->job->state == JOB_RUNNING &&
           ms_since(closing->start_us) < (awaits_hosts ? OTHER_HOSTS_WAIT_MS : closing->wait_ms);
}

static void await_survivors(evutil_socket_t fd G_GNUC_UNUSED, short events G_GNUC_UNUSED,
                            void *data)
{
    struct closing *closing = data;
    if (must_wait(closing)) {
        timer_start(closing->timer, SURVIVOR_POLL_MS);
        return;
    }
    event_free(closing->timer);
    if (closing->is_last && job_has_trace(closing->live->job))
        spool_down_flush(closing->live, store_closed, closing);
    else
        store_closed(closing);
}

static void begin(struct closing plan)
{
    struct closing *closing = g_memdup2(&plan, sizeof plan);
    plan.live->closings++;
    closing->timer = evtimer_new(plan.live->daemon->base, await_survivors, closing);
    closing->start_us = g_get_monotonic_time();
    await_survivors(-1, 0, closing);
}

static struct source *read_closing(const struct request *request, enum wire_ending *ending,
                                   int *status, struct error *err)
{
    const char *id;
    const json_t *signal = json_object_get(request->body, "signal");
    const json_t *number = signal ? signal : json_object_get(request->body, "status");
    if (!request_text(request, "job", &id, err))
        return NULL;
    if (!id || !json_is_integer(number) || json_integer_value(number) < 0 ||
        json_integer_value(number) > 255) {
        error_set(err, ERROR_INVALID, "job.close needs \"job\", and \"status\" or \"signal\"");
        return NULL;
    }
    *ending = signal ? WIRE_SIGNALLED : WIRE_EXITED;
    *status = (int)json_integer_value(number);
    struct source *runner =
        runners_find(jobs_find_id(request->daemon->jobs, request->uid, id), request->pid);
    if (!runner)
        error_set(err, ERROR_NOT_FOUND, "this process has not opened a job %.64s", id);
    return runner;
}

void handle_job_close(struct request *request)
{
    struct error err;
    enum wire_ending ending;
    int status;
    struct source *runner = read_closing(request, &ending, &status, &err);
    if (!runner) {
        request_fail(request, &err);
        return;
    }
    jobs_catch_up(request->daemon);
    bool is_last = runners_close(runner, ending, status);
    runner->live->archive.runner_is_closing |= is_last;

    begin((struct closing){request, runner->live,
                           .wait_ms = status ? SURVIVOR_WAIT_AFTER_FAILURE_MS : SURVIVOR_WAIT_MS,
                           .is_last = is_last, .is_runners = true});
}

void handle_job_await(struct request *request)
{
    const char *id = json_string_value(json_object_get(request->body, "job"));
    struct live_job *live = id ? jobs_find_id(request->daemon->jobs, request->uid, id) : NULL;
    if (live)
        begin((struct closing){request, live, .is_last = true});
    else
        request_fail(request,
                     &(struct error){ERROR_NOT_FOUND,
                                     "job.await needs a \"job\" that runs, or has just ended"});
}
