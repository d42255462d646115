#include "daemon/requests/requests.h"

#include "daemon/jobs/jobs.h"
#include "lib/analysis/analysis.h"
#include "schema/control.h"

/* A flush counts as looking, since it only brings events to the disk sooner. */
static const struct request_kind kinds[] = {
    {"daemon.status", handle_daemon_status, WAY_HERE, ACCESS_ANY_JOB},
    {"job.open", handle_job_open, WAY_HERE, ACCESS_OWN_JOB},
    {"job.close", handle_job_close, WAY_HERE, ACCESS_OWN_JOB},
    {"job.listen", handle_job_listen, WAY_HERE, ACCESS_OWN_JOB},
    {"job.prune", handle_job_prune, WAY_HERE, ACCESS_OWN_JOB},
    {"job.list", handle_job_list, WAY_OTHER, ACCESS_ANY_JOB},
    {"job.users", handle_job_users, WAY_OTHER, ACCESS_OWN_JOB},
    {"job.await", handle_job_await, WAY_QUERY, ACCESS_OWN_JOB},
    {"job.save", handle_job_save, WAY_QUERY, ACCESS_ANY_JOB},
    {"filter.show", handle_filter_show, WAY_QUERY, ACCESS_ANY_JOB},
    {"spool.list", handle_spool_list, WAY_QUERY, ACCESS_ANY_JOB},
    {"spool.read", handle_spool_read, WAY_QUERY, ACCESS_ANY_JOB},
    {"filter.set", handle_filter_set, WAY_ORDER, ACCESS_OWN_JOB},
    {"filter.clear", handle_filter_clear, WAY_ORDER, ACCESS_OWN_JOB},
    {"lines.on", handle_lines_on, WAY_ORDER, ACCESS_OWN_JOB},
    {"lines.off", handle_lines_off, WAY_ORDER, ACCESS_OWN_JOB},
    {"counters.set", handle_counters_set, WAY_ORDER, ACCESS_OWN_JOB},
    {"trace.start", handle_trace_start, WAY_ORDER, ACCESS_OWN_JOB},
    {"trace.stop", handle_trace_stop, WAY_ORDER, ACCESS_OWN_JOB},
    {"trace.flush", handle_trace_flush, WAY_ORDER, ACCESS_ANY_JOB},
};

static void refuse_unknown(struct request *request)
{
    struct error err;
    error_set(&err, ERROR_INVALID, "unknown request \"%.100s\"; this is perfd " PACKAGE_VERSION,
              request->name);
    request_fail(request, &err);
}

const struct request_kind *request_kind_named(const char *name)
{
    static const struct request_kind analysis = {NULL, handle_job_analysis, WAY_QUERY,
                                                 ACCESS_ANY_JOB};
    static const struct request_kind unknown = {NULL, refuse_unknown, WAY_OTHER, ACCESS_OWN_JOB};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (strcmp(name, kinds[i].name) == 0)
            return &kinds[i];
    return analysis_answers(name) ? &analysis : &unknown;
}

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
    const struct request_kind *kind = request_kind_named(request->name);
    if (!knows_protocol(request, &err) || !access_settle_owner(request, kind->access, &err)) {
        request_fail(request, &err);
        return;
    }
    if (!routing_takes(request, kind->way))
        kind->handle(request);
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
