#include <unistd.h>

#include "daemon/base/runtime.h"
#include "daemon/jobs/ingest.h"
#include "daemon/jobs/jobs.h"
#include "daemon/jobs/quotas.h"
#include "daemon/jobs/trace_ingest.h"
#include "daemon/link/link.h"
#include "daemon/relay/asking.h"
#include "daemon/relay/upward.h"
#include "daemon/requests/requests.h"
#include "lib/analysis/core/result.h"
#include "lib/base/host.h"
#include "lib/base/text.h"
#include "lib/model/hosts.h"
#include "schema/control.h"

static void put_load(json_t *status, const GPtrArray *jobs, uid_t uid)
{
    json_int_t running = 0, processes = 0;
    for (guint i = 0; i < jobs->len; i++) {
        const struct job *job = ((const struct live_job *)jobs->pdata[i])->job;
        if (job->uid != uid || job->state != JOB_RUNNING)
            continue;
        running++;
        for (guint k = 0; k < job->processes->len; k++) {
            const struct process *process = job->processes->pdata[k];
            processes += process->ending == WIRE_RUNNING && !process->is_runner;
        }
    }
    put(status, "jobs_running", json_integer(running));
    put(status, "processes", json_integer(processes));
}

static json_t *lost_hosts(const GPtrArray *jobs, uid_t uid)
{
    json_t *lost = json_array();
    for (guint i = 0; i < jobs->len; i++) {
        const struct live_job *live = jobs->pdata[i];
        const struct job *job = live->job;
        for (guint k = 0; job->uid == uid && job->state == JOB_RUNNING && k < job->hosts->len; k++)
            if (job_host_at(job, k)->lost_ns)
                json_array_append_new(lost, json_pack("{ss ss}", "host", job_host_at(job, k)->name,
                                                      "job", asking_public_id(live)));
    }
    return lost;
}

static void put_tree(json_t *status, struct daemon *daemon, uid_t uid)
{
    link_status(daemon->link, uid, status);
    json_t *parent = json_object_get(status, "parent");
    if (json_is_object(parent))
        put(parent, "unsent", json_boolean(upward_has_unsent(daemon)));
    put(status, "lost_hosts", lost_hosts(jobs_all(daemon->jobs), uid));
}

static void put_traffic(json_t *status, const struct ingest *ingest, uid_t uid)
{
    const struct ingest_counts counts = ingest_counts(ingest);
    put_count(status, "reports", counts.reports);
    put_count(status, "report_bytes", counts.bytes);
    put_count(status, "rejected", counts.rejected);
    put(status, "last_rejection", text_json(ingest_last_rejection(ingest, uid)));
}

static void put_traces(json_t *status, const struct trace_ingest *traces, uid_t uid)
{
    const struct spool_counts counts = trace_ingest_counts(traces, uid);
    put_count(status, "trace_events", counts.events);
    put_count(status, "trace_bytes", counts.bytes);
    put_count(status, "trace_given_up", counts.given_up);
}

void handle_daemon_status(struct request *request)
{
    const struct daemon *daemon = request->daemon;
    double uptime_s = (double)(g_get_monotonic_time() - daemon->started_us) / G_USEC_PER_SEC;
    json_t *status = json_object();
    put(status, "version", json_string(PACKAGE_VERSION));
    put(status, "protocol", json_integer(CONTROL_VERSION));
    put(status, "pid", json_integer(getpid()));
    put(status, "uid", json_integer(geteuid()));
    put(status, "host", text_json(host_name()));
    put(status, "uptime_s", json_real(uptime_s));
    put(status, "runtime_dir", text_json(runtime_path(daemon->runtime)));
    put(status, "state_dir", text_json(daemon->state_dir));
    put(status, "private", json_boolean(daemon->idle_exit_ns));
    put(status, "system", json_boolean(daemon->is_system));
    put(status, "scoring_cpu_s", json_real(daemon->scoring_cpu_s));
    put_load(status, jobs_all(daemon->jobs), request->uid);
    put_traffic(status, daemon->ingest, request->uid);
    put_traces(status, daemon->traces, request->uid);
    const json_int_t running = json_integer_value(json_object_get(status, "jobs_running"));
    put(status, "quotas", quotas_describe(request->daemon, request->uid, (unsigned)running));
    put(status, "operator", json_boolean(request->is_operator));
    put_tree(status, request->daemon, request->uid);
    request_succeed(request, status);
}
