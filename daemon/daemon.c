/* Puts the parts together, runs them, and takes them apart in order. */
#include "daemon/daemon.h"

#include <errno.h>
#include <event2/thread.h>
#include <signal.h>

#include "daemon/base/runtime.h"
#include "daemon/base/supervisor.h"
#include "daemon/base/workers.h"
#include "daemon/control/control.h"
#include "daemon/jobs/ingest.h"
#include "daemon/jobs/jobs.h"
#include "daemon/jobs/pending.h"
#include "daemon/jobs/quotas.h"
#include "daemon/jobs/scoring.h"
#include "daemon/jobs/sources.h"
#include "daemon/jobs/trace_ingest.h"
#include "daemon/link/link.h"
#include "daemon/metrics/metrics_endpoint.h"
#include "daemon/parts.h"
#include "daemon/pruning/retention.h"
#include "daemon/relay/hooks.h"
#include "daemon/relay/job_port.h"
#include "daemon/relay/upward.h"
#include "daemon/reload.h"
#include "daemon/requests/requests.h"
#include "daemon/sockets/admission.h"

/* For one user. A system daemon has twice as many. */
#define QUERY_THREADS 2
#define WRITER_THREADS 4

static bool is_idle(const struct daemon *daemon)
{
    return control_connections(daemon->control) == 0 && !jobs_are_active(daemon->jobs);
}

static void check_idle(struct daemon *daemon)
{
    if (!daemon->idle_timer)
        return;
    if (!is_idle(daemon))
        evtimer_del(daemon->idle_timer);
    else if (!evtimer_pending(daemon->idle_timer, NULL))
        timer_start(daemon->idle_timer, daemon->idle_exit_ns / 1000000);
}

static void on_signal(evutil_socket_t number, short events G_GNUC_UNUSED, void *data)
{
    struct daemon *daemon = data;
    if (number != SIGHUP)
        event_base_loopbreak(daemon->base);
    else if (!daemon->is_stopping)
        reload(daemon);
}

static void catch_signals(struct daemon *daemon)
{
    static const int numbers[G_N_ELEMENTS(daemon->signals)] = {SIGTERM, SIGINT, SIGHUP};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        daemon->signals[i] = evsignal_new(daemon->base, numbers[i], on_signal, daemon);
        event_add(daemon->signals[i], NULL);
    }
}

/* What the parent lacks would otherwise wait for the next daemon here, and there may be none. */
static void leave_when_idle(evutil_socket_t fd G_GNUC_UNUSED, short events G_GNUC_UNUSED,
                            void *data)
{
    struct daemon *daemon = data;
    if (!is_idle(daemon)) /* the parent is back */
        return;
    const int64_t patience_ms = upward_patience_ms(daemon);
    if (patience_ms)
        timer_start(daemon->idle_timer, patience_ms);
    else
        event_base_loopbreak(daemon->base);
}

static bool use_state_dir(struct daemon *daemon, struct error *err)
{
    if (g_mkdir_with_parents(daemon->state_dir, 0700) != 0 || access(daemon->state_dir, W_OK) != 0)
        return error_set(err, ERROR_FAILED, "cannot write to the state directory %s: %s",
                         daemon->state_dir, g_strerror(errno));
    return runtime_link_state(daemon->runtime, daemon->state_dir, err);
}

bool daemon_start(struct daemon *daemon, struct error *err)
{
    admission_init(daemon->is_system);
    evthread_use_pthreads();
    daemon->check_idle = check_idle;
    daemon->link_parts = &link_parts;
    daemon->relay = &relay_hooks;
    daemon->started_us = g_get_monotonic_time();
    daemon->base = event_base_new();
    if (!daemon->base)
        return error_set(err, ERROR_FAILED, "cannot make an event loop: %s", g_strerror(errno));
    catch_signals(daemon);
    daemon->watchdog = supervisor_watchdog(daemon->base);
    reload_first(daemon);
    daemon->quotas = daemon->is_system ? quotas_create(daemon) : NULL;
    daemon->sources = sources_create();
    daemon->jobs = jobs_create(daemon);
    const unsigned users = daemon->is_system ? 2 : 1;
    daemon->queries = workers_create(daemon->base, users * QUERY_THREADS, QUERY_THREADS);
    daemon->writers = workers_create(daemon->base, users * WRITER_THREADS, WRITER_THREADS);
    daemon->scorers = workers_create(daemon->base, 1, 1);
    daemon->pruners = workers_create(daemon->base, 1, 1);
    daemon->retention = retention_create(daemon);
    if (!daemon->queries || !daemon->writers || !daemon->scorers || !daemon->pruners)
        return error_set(err, ERROR_FAILED, "cannot start threads; see `ulimit -u`");
    if (!use_state_dir(daemon, err) || !(daemon->ingest = ingest_create(daemon, err)) ||
        !(daemon->traces = trace_ingest_create(daemon, err)) ||
        !(daemon->control = control_create(daemon, requests_dispatch, err)))
        return false;

    daemon->link = link_create(daemon);
    jobs_recover(daemon->jobs);
    daemon->pending = pending_create(daemon);
    pending_collect(daemon->pending);
    const GPtrArray *jobs = jobs_all(daemon->jobs);
    for (guint i = 0; i < jobs->len; i++)
        sources_bury(jobs->pdata[i]);
    retention_review(daemon->retention);
    daemon->metrics = metrics_endpoint_create(daemon);
    if (daemon->idle_exit_ns)
        daemon->idle_timer = evtimer_new(daemon->base, leave_when_idle, daemon);
    check_idle(daemon);
    return true;
}

static bool has_work_under_way(const struct daemon *daemon)
{
    return workers_are_busy(daemon->queries) || workers_are_busy(daemon->writers) ||
           workers_are_busy(daemon->scorers) || workers_are_busy(daemon->pruners) ||
           metrics_endpoint_is_busy(daemon->metrics) || control_unanswered(daemon->control) ||
           daemon->open_answers;
}

void daemon_run(struct daemon *daemon)
{
    supervisor_tell("READY=1");
    event_base_dispatch(daemon->base);
    supervisor_tell("STOPPING=1");

    /* Running jobs stay "running" on disk, and the next daemon goes on with them. */
    g_clear_pointer(&daemon->idle_timer, event_free);
    control_stop(daemon->control);
    metrics_endpoint_stop(daemon->metrics);
    retention_stop(daemon->retention);
    jobs_catch_up(daemon);
    ingest_stop(daemon->ingest);
    daemon->is_stopping = true;
    trace_ingest_stop(daemon->traces);
    g_clear_pointer(&daemon->pending, pending_destroy);
    upward_flush(daemon);
    link_stop(daemon->link);
    const GPtrArray *jobs = jobs_all(daemon->jobs);
    for (guint i = 0; i < jobs->len; i++) {
        job_port_close(jobs->pdata[i]);
        scoring_finish(jobs->pdata[i]);
        if (live_job_is_unsaved(jobs->pdata[i]))
            live_job_store(jobs->pdata[i], NULL, NULL);
    }
    do {
        while (has_work_under_way(daemon))
            event_base_loop(daemon->base, EVLOOP_ONCE);
        event_base_loop(daemon->base, EVLOOP_NONBLOCK); /* sends the last replies */
    } while (has_work_under_way(daemon));
}

void daemon_clear(struct daemon *daemon)
{
    if (!daemon->base)
        return;
    control_destroy(daemon->control);
    g_clear_pointer(&daemon->traces, trace_ingest_destroy);
    ingest_destroy(daemon->ingest);
    workers_destroy(daemon->queries);
    workers_destroy(daemon->writers);
    workers_destroy(daemon->scorers);
    workers_destroy(daemon->pruners);
    retention_destroy(daemon->retention);
    metrics_endpoint_destroy(daemon->metrics);
    jobs_destroy(daemon->jobs);
    link_destroy(daemon->link);
    sources_destroy(daemon->sources);
    g_clear_pointer(&daemon->quotas, quotas_destroy);
    for (size_t i = 0; i < G_N_ELEMENTS(daemon->signals); i++)
        event_free(daemon->signals[i]);
    g_clear_pointer(&daemon->watchdog, event_free);
    g_free(daemon->warning);
    event_base_free(daemon->base);
}
