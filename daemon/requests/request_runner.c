/* job.open: `perfctl run` holds a job open around its command. */
#include "daemon/jobs/runners.h"
#include "daemon/jobs/scoring.h"
#include "daemon/relay/asking.h"
#include "daemon/relay/outflow.h"
#include "daemon/requests/requests.h"
#include "lib/anomaly/learned/model.h"
#include "lib/base/text.h"
#include "lib/store/experiment.h"
#include "lib/wire/launcher.h"

#define ID_WAIT_MS 500 /* for the root to tell the job's id */
#define ID_POLL_MS 2
#define SETTINGS_MAX 256
#define TOKEN_BYTES_MAX (LAUNCH_TOKEN_MAX - 16) /* leaves room for a suffix */

struct opening {
    struct request *request;
    struct live_job *live;
    struct job_plan plan;
    bool created;
    int64_t deadline_us;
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

static json_t *describe_opened(const struct opening *opening)
{
    const struct job *job = opening->live->job;
    const char *id = asking_public_id(opening->live);
    struct job_plan first = opening->plan;
    first.start_ns = job->start_ns;
    g_autofree char *directory =
        job->directory[0] ? g_strdup(job->directory) : job_plan_directory(&first, id);
    return json_pack("{ss ss so sb sb}", "id", id, "token", job->token, "directory",
                     text_json(directory), "stores", job->directory[0] != '\0', "created",
                     opening->created);
}

static void await_id(evutil_socket_t fd G_GNUC_UNUSED, short events G_GNUC_UNUSED, void *data)
{
    struct opening *opening = data;
    if (asking_awaits_id(opening->live) && g_get_monotonic_time() < opening->deadline_us) {
        event_base_once(opening->live->daemon->base, -1, EV_TIMEOUT, await_id, opening,
                        &(struct timeval){0, ID_POLL_MS * 1000L});
        return;
    }
    request_succeed(opening->request, describe_opened(opening));
    g_free(opening);
}

/* Once the runner has its answer, the job survives the daemon. */
static void finish_opening(void *opening, bool stored G_GNUC_UNUSED)
{
    await_id(-1, 0, opening);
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
        if (live && !existing)
            jobs_abandon(request->daemon->jobs, live);
        model_destroy(model);
        request_fail(request, &err);
        return;
    }
    if (model && live->outflow)
        live->outflow->model =
            job_text(live->job, json_string_value(json_object_get(request->body, "model")));
    if (model)
        scoring_use_model(live, model);
    if (command_pid > 0)
        runners_follow_command(runner, command_pid);
    struct opening *opening = g_new(struct opening, 1);
    *opening = (struct opening){request, live, plan, !existing,
                                g_get_monotonic_time() + ID_WAIT_MS * INT64_C(1000)};
    outflow_flush(live);
    live_job_store(live, finish_opening, opening);
}
