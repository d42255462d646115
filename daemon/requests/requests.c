#include "daemon/requests/requests.h"

#include "daemon/control/access.h"
#include "daemon/jobs/jobs.h"
#include "daemon/requests/routing.h"
#include "lib/analysis/analysis.h"
#include "schema/control.h"

static const struct {
    const char *name;
    void (*handle)(struct request *request);
} requests[] = {
    {"daemon.status", handle_daemon_status}, {"job.list", handle_job_list},
    {"job.open", handle_job_open},           {"job.close", handle_job_close},
    {"job.save", handle_job_save},           {"filter.set", handle_filter_set},
    {"filter.clear", handle_filter_clear},   {"filter.show", handle_filter_show},
    {"lines.on", handle_lines_on},           {"lines.off", handle_lines_off},
    {"counters.set", handle_counters_set},   {"trace.start", handle_trace_start},
    {"trace.stop", handle_trace_stop},       {"trace.flush", handle_trace_flush},
    {"spool.list", handle_spool_list},       {"spool.read", handle_spool_read},
    {"job.prune", handle_job_prune},         {"job.users", handle_job_users},
    {"job.listen", handle_job_listen},       {"job.await", handle_job_await},
};

/* Unknown keys are ignored, so whoever relies on a later one names its protocol. */
static bool knows_protocol(const struct request *request, struct error *err)
{
    const double asked = json_number_value(json_object_get(request->body, "protocol"));
    return asked <= CONTROL_VERSION ||
           error_set(err, ERROR_INVALID,
                     "the request needs protocol %g, and this daemon, perfd " PACKAGE_VERSION
                     ", knows only those up to %d; use a newer daemon",
                     asked, CONTROL_VERSION);
}

void requests_dispatch(struct request *request)
{
    struct error err;
    if (!knows_protocol(request, &err) || !access_settle_owner(request, &err)) {
        request_fail(request, &err);
        return;
    }
    if (!routing_takes(request))
        requests_handle(request);
}

void requests_handle(struct request *request)
{
    for (size_t i = 0; i < G_N_ELEMENTS(requests); i++) {
        if (strcmp(request->name, requests[i].name) == 0) {
            requests[i].handle(request);
            return;
        }
    }
    if (analysis_answers(request->name)) {
        handle_job_analysis(request);
        return;
    }
    struct error err;
    error_set(&err, ERROR_INVALID, "unknown request \"%.100s\"; this is perfd " PACKAGE_VERSION,
              request->name);
    request_fail(request, &err);
}

bool request_text(const struct request *request, const char *key, const char **text,
                  struct error *err)
{
    const json_t *value = json_object_get(request->body, key);
    *text = json_string_value(value);
    return *text || !value || json_is_null(value) ||
           error_set(err, ERROR_INVALID, "\"%s\" must be a string", key);
}

struct live_job *request_running_job(const struct request *request, const char *id,
                                     struct error *err)
{
    struct live_job *live = jobs_find_id(request->daemon->jobs, request->uid, id);
    if (live && live->job->state == JOB_RUNNING)
        return live;
    error_set(err, ERROR_NOT_FOUND, "job %.64s is not running; perfctl jobs lists your jobs", id);
    return NULL;
}
