/* job.open and job.close: `perfctl run` holds a job open around its command. */
#include "daemon/requests.h"
#include "daemon/runners.h"
#include "daemon/scoring.h"
#include "daemon/trace_ingest.h"
#include "lib/analysis/analysis.h"
#include "lib/analysis/trace_use.h"
#include "lib/anomaly/learned/model.h"
#include "lib/base/text.h"
#include "lib/store/experiment.h"
#include "lib/wire/launcher.h"

/* How long job.close waits for processes that outlive the command. After a failure the launcher may
 * have left them a second to die in. */
#define SURVIVOR_WAIT_MS 300
#define SURVIVOR_WAIT_AFTER_FAILURE_MS 2000
#define SURVIVOR_POLL_MS 5
#define SETTINGS_MAX 256
#define TOKEN_BYTES_MAX (LAUNCH_TOKEN_MAX - 16) /* leaves room for a suffix */

struct opening {
    struct request *request;
    json_t *result;
};

struct closing {
    struct request *request;
    struct live_job *live;
    struct event *timer;
    int64_t deadline_us;
    bool is_last;
};

static bool read_plan(const struct request *request, struct job_plan *plan, struct error *err)
{
    *plan = (struct job_plan){.uid = request->uid, .start_ns = g_get_real_time() * 1000};
    if (!request_text(request, "token", &plan->token, err) ||
        !request_text(request, "command", &plan->command, err) ||
        !request_text(request, "output", &plan->output, err) ||
        !request_text(request, "cwd", &plan->cwd, err))
        return false;
    if (!plan->token || !plan->token[0] || strlen(plan->token) > TOKEN_BYTES_MAX)
        return error_set(err, ERROR_INVALID, "\"token\" must have 1 to %d bytes", TOKEN_BYTES_MAX);
    return json_object_size(json_object_get(request->body, "settings")) <= SETTINGS_MAX ||
           error_set(err, ERROR_LIMIT, "a job may have %d settings", SETTINGS_MAX);
}

static void keep_settings(struct job *job, json_t *settings)
{
    for (void *at = json_object_iter(settings); at; at = json_object_iter_next(settings, at)) {
        const char *value = json_string_value(json_object_iter_value(at));
        const struct metadatum setting = {job_text(job, json_object_iter_key(at)),
                                          job_text(job, value)};
        if (value)
            g_array_append_val(job->settings, setting);
    }
    if (job->directory[0])
        experiment_write_settings(job->directory, job, NULL);
}

static json_t *describe_opened(const struct job *job, const struct job_plan *plan, bool created)
{
    struct job_plan first = *plan;
    first.start_ns = job->start_ns;
    g_autofree char *directory =
        job->directory[0] ? g_strdup(job->directory) : job_plan_directory(&first, job->id);
    return json_pack("{ss ss so sb sb}", "id", job->id, "token", job->token, "directory",
                     text_json(directory), "stores", job->directory[0] != '\0', "created", created);
}

/* Once the runner has its answer, the job survives the daemon. */
static void finish_opening(void *context, bool stored G_GNUC_UNUSED)
{
    g_autofree struct opening *opening = context;
    request_succeed(opening->request, opening->result);
}

/* -1 when the key is absent, or is no such number. */
static int32_t whole_number_at(const struct request *request, const char *key)
{
    const json_t *value = json_object_get(request->body, key);
    json_int_t number = json_is_integer(value) ? json_integer_value(value) : -1;
    return number >= 0 && number < INT32_MAX ? (int32_t)number : -1;
}

static struct live_job *existing_job(const struct request *request, const char *token, int32_t rank)
{
    struct jobs *jobs = request->daemon->jobs;
    struct live_job *live = jobs_find_token(jobs, request->uid, token);
    if (!live && rank != NO_RANK)
        live = runners_job_of_launch(jobs, request->uid, token, request->pid, rank);
    if (!live && json_is_true(json_object_get(request->body, "resume")))
        live = jobs_revive(jobs, request->uid, token);
    return live;
}

static struct live_job *new_job(const struct request *request, struct job_plan plan, int32_t rank,
                                struct error *err)
{
    g_autofree char *own_token = g_strdup_printf("%s:%08x", plan.token, g_random_int());
    if (rank != NO_RANK && !json_object_get(request->body, "pid"))
        plan.token = own_token;
    struct live_job *live = jobs_start(request->daemon->jobs, &plan, err);
    if (live)
        keep_settings(live->job, json_object_get(request->body, "settings"));
    return live;
}

static bool read_model(const struct request *request, struct model **model, struct error *err)
{
    const char *text;
    return request_text(request, "model", &text, err) &&
           (!text || (*model = model_parse(text, "of this job", err)));
}

void handle_job_open(struct request *request)
{
    struct job_plan plan;
    struct error err;
    struct model *model = NULL;
    if (!read_plan(request, &plan, &err) || !read_model(request, &model, &err)) {
        request_fail(request, &err);
        return;
    }
    int32_t rank = whole_number_at(request, "rank"), command_pid = whole_number_at(request, "pid");
    struct live_job *existing = existing_job(request, plan.token, rank);
    struct live_job *live = existing ? existing : new_job(request, plan, rank, &err);
    struct source *runner =
        live ? runners_enrol(live, request->pid, rank, plan.command, &err) : NULL;
    if (!runner) {
        model_destroy(model);
        request_fail(request, &err);
        return;
    }
    if (model)
        scoring_use_model(live, model);
    if (command_pid > 0)
        runners_follow_command(runner, command_pid);
    struct opening *opening = g_new(struct opening, 1);
    *opening = (struct opening){request, describe_opened(live->job, &plan, !existing)};
    live_job_store(live, finish_opening, opening);
}

static void finish_closing(void *context, bool stored G_GNUC_UNUSED)
{
    g_autofree struct closing *closing = context;
    if (closing->is_last) {
        struct archive_book *archive = &closing->live->archive;
        archive->runner_is_closing = false;
        archive->end_is_seen_to = closing->live->job->state != JOB_RUNNING;
    }
    request_succeed(closing->request,
                    json_pack("{so sb}", "job", analysis_summary(closing->live->job), "last",
                              closing->is_last));
}

static void store_closed(void *context)
{
    struct closing *closing = context;
    live_job_store(closing->live, finish_closing, closing);
}

static void await_survivors(evutil_socket_t fd G_GNUC_UNUSED, short events G_GNUC_UNUSED,
                            void *data)
{
    struct closing *closing = data;
    if (closing->is_last && closing->live->job->state == JOB_RUNNING &&
        g_get_monotonic_time() < closing->deadline_us) {
        timer_start(closing->timer, SURVIVOR_POLL_MS);
        return;
    }
    event_free(closing->timer);
    if (closing->is_last && job_has_trace(closing->live->job))
        trace_ingest_flush(closing->live->daemon->traces, closing->live, store_closed, closing);
    else
        store_closed(closing);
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
    daemon_catch_up(request->daemon);
    bool is_last = runners_close(runner, ending, status);
    runner->live->archive.runner_is_closing |= is_last;

    int64_t wait_ms = status ? SURVIVOR_WAIT_AFTER_FAILURE_MS : SURVIVOR_WAIT_MS;
    struct closing *closing = g_new(struct closing, 1);
    *closing = (struct closing){
        .request = request,
        .live = runner->live,
        .timer = evtimer_new(request->daemon->base, await_survivors, closing),
        .deadline_us = g_get_monotonic_time() + wait_ms * 1000,
        .is_last = is_last,
    };
    await_survivors(-1, 0, closing);
}
