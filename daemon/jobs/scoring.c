#include "daemon/jobs/scoring.h"

#include "daemon/base/workers.h"
#include "daemon/jobs/alerts.h"
#include "daemon/jobs/jobs.h"
#include "daemon/jobs/relay_hooks.h"
#include "daemon/jobs/scoring_desk.h"
#include "daemon/jobs/sources.h"
#include "lib/anomaly/grid.h"
#include "lib/model/changes.h"
#include "lib/wire/procfs.h"

#define GATHER_MS 20 /* for the reports of one slice */
#define SLICE_MIN_NS 10000000
#define SLICE_MAX_NS INT64_C(3600000000000)
#define SILENT_NS 100000000 /* past its next report */
#define LOOKS_PER_ROUND 64
#define FEW_PROCESSES 8
#define FEW_BYTES 8192 /* of readings */

struct scoring {
    struct live_job *live;
    struct desk *desk;
    struct reader *reader;
    GArray *timings;
    GArray *held;    /* for alerts_raise */
    GArray *stopped; /* bool by process: as the kernel last said */
    guint next_look;
    int64_t slice_ns;
    struct event *timer;
    int64_t cpu_us;    /* of the latest round */
    size_t news_bytes; /* of readings that no round has taken */
    bool is_busy;
};

static uint64_t events_ever(const struct anomaly_log *log)
{
    return log ? log->events->len + log->omitted_events : 0;
}

static void publish(struct scoring *scoring)
{
    struct job *job = scoring->live->job;
    struct anomaly_log *log = desk_collect(scoring->desk);
    if (!log)
        return;
    const guint fresh =
        (guint)MIN(events_ever(log) - events_ever(job->anomalies), log->events->len);
    anomaly_log_unref(job->anomalies);
    job->anomalies = log;
    job->revision++;
    live_job_changed(scoring->live);
    alerts_raise(scoring->live, fresh, scoring->held);
}

static bool goes_on(const struct scoring *scoring)
{
    return scoring->live->job->state == JOB_RUNNING && !scoring->live->daemon->is_stopping;
}

/* Waking the thread would then cost more than the round. Others wait for a system daemon's loop. */
static bool is_for_loop(const struct scoring *scoring)
{
    const struct live_job *live = scoring->live;
    return live->sources->len <= FEW_PROCESSES && scoring->news_bytes <= FEW_BYTES &&
           !live->has_model && !live->daemon->is_system;
}

/* With no news it is the time to look for stopped processes. */
static void plan_round(struct scoring *scoring)
{
    const int64_t idle_ns =
        MAX(MAX(scoring->slice_ns, SILENT_NS), batch_delay_ns(scoring->live) / 2);
    const int64_t gather_ms = is_for_loop(scoring) ? 0 : GATHER_MS;
    if (!scoring->is_busy && goes_on(scoring))
        timer_start(scoring->timer, scoring->news_bytes ? gather_ms : idle_ns / 1000000);
}

static void work(void *data)
{
    struct scoring *scoring = data;
    const int64_t before_us = workers_cpu_us();
    desk_work(scoring->desk, false);
    scoring->cpu_us = workers_cpu_us() - before_us;
}

static void done(void *data)
{
    struct scoring *scoring = data;
    scoring->is_busy = false;
    scoring->live->daemon->scoring_cpu_s += (double)scoring->cpu_us / G_USEC_PER_SEC;
    publish(scoring);
    plan_round(scoring);
    if (!goes_on(scoring))
        jobs_review(scoring->live->daemon->jobs);
}

static void leave(struct scoring *scoring, struct reading *reading)
{
    if (scoring->live->outflow) {
        scoring->live->daemon->relay->take_reading(scoring->live->outflow, reading);
        return;
    }
    const bool is_first = scoring->news_bytes == 0;
    scoring->news_bytes += reading_size(reading);
    desk_leave(scoring->desk, reading);
    if (is_first)
        plan_round(scoring);
}

static bool is_stopped(const struct process *process)
{
    struct procfs_stat stat;
    return process->pid > 0 && procfs_stat(process->pid, &stat) && stat.birth == process->birth &&
           g_ascii_toupper(stat.state) == 'T';
}

/* A stopped process sends nothing, so the kernel is asked about those that are silent, by turns. */
static void look_for_stopped(struct scoring *scoring)
{
    const GPtrArray *processes = scoring->live->job->processes;
    const int64_t now_ns = job_now_ns(scoring->live->job);
    const guint first = scoring->next_look;
    g_array_set_size(scoring->stopped, processes->len);
    for (guint n = 0, looks = 0; n < processes->len; n++) {
        const guint i = (first + n) % processes->len;
        const struct process *process = processes->pdata[i];
        bool *stopped = &g_array_index(scoring->stopped, bool, i);
        const struct source *source = scoring->live->sources->pdata[i];
        if (process->is_runner || process->ending != WIRE_RUNNING || source->held.count ||
            process->host != scoring->live->job->host ||
            now_ns - process->latest_ns - SILENT_NS < process->slice_ns) {
            *stopped = false;
        } else if (looks++ < LOOKS_PER_ROUND) {
            *stopped = is_stopped(process);
            scoring->next_look = i + 1;
        }
        if (*stopped)
            leave(scoring, reading_without_figures(process, i, NODE_STOPPED, now_ns));
    }
}

static void on_timer(evutil_socket_t fd G_GNUC_UNUSED, short events G_GNUC_UNUSED, void *data)
{
    struct scoring *scoring = data;
    if (!goes_on(scoring))
        return;
    look_for_stopped(scoring);
    if (!scoring->news_bytes) {
        plan_round(scoring);
        return;
    }
    evtimer_del(scoring->timer);
    const bool stays = is_for_loop(scoring);
    scoring->news_bytes = 0;
    if (stays) {
        work(scoring);
        done(scoring);
        return;
    }
    scoring->is_busy = true;
    workers_submit_for(scoring->live->daemon->scorers, scoring->live->job->uid, work, done,
                       scoring);
}

static struct scoring *scoring_create(struct live_job *live, const struct source *first)
{
    struct scoring *scoring = g_new(struct scoring, 1);
    const int64_t slice_ns = source_slice_ns(first)
                                 ? CLAMP(source_slice_ns(first), SLICE_MIN_NS, SLICE_MAX_NS)
                                 : SLICE_DEFAULT_NS;
    *scoring = (struct scoring){
        .live = live,
        .reader = reader_create_frugal(),
        .desk = desk_create(live->job->anomalies, slice_ns, live->job->epoch_ns),
        .timings = g_array_new(FALSE, FALSE, sizeof(struct call_timing)),
        .held = g_array_new(FALSE, FALSE, sizeof(int64_t)),
        .stopped = g_array_new(FALSE, TRUE, sizeof(bool)),
        .slice_ns = slice_ns,
        .timer = evtimer_new(live->daemon->base, on_timer, scoring),
    };
    desk_use_model(scoring->desk, g_steal_pointer(&live->model));
    return scoring;
}

void scoring_use_model(struct live_job *live, struct model *model)
{
    if (live->has_model)
        model_destroy(model);
    else if (live->scoring)
        desk_use_model(live->scoring->desk, model);
    else
        live->model = model;
    live->has_model = true;
}

void scoring_forget(struct live_job *live)
{
    g_clear_pointer(&live->model, model_destroy);
    struct scoring *scoring = g_steal_pointer(&live->scoring);
    if (!scoring)
        return;
    event_free(scoring->timer);
    desk_destroy(scoring->desk);
    reader_destroy(scoring->reader);
    g_array_unref(scoring->timings);
    g_array_unref(scoring->stopped);
    g_array_unref(scoring->held);
    g_free(scoring);
}

static void find_open_calls(const struct process *process, GArray *timings)
{
    g_array_set_size(timings, 0);
    for (uint32_t i = 0; i < process->threads->len; i++) {
        const struct thread *thread = process->threads->pdata[i];
        for (guint depth = 0; depth < thread->stack->len; depth++) {
            struct call_timing timing = {i, g_array_index(thread->stack, uint32_t, depth),
                                         .is_open = true};
            if (depth + 1 == thread->stack->len)
                timing.open_ticks = thread_node(thread, timing.node)->open_ticks;
            g_array_append_val(timings, timing);
        }
    }
}

void scoring_take_report(struct live_job *live, uint32_t index, int64_t start_ns,
                         const GArray *changes, bool was_held)
{
    const struct process *process = live->job->processes->pdata[index];
    if (!live->scoring)
        live->scoring = scoring_create(live, live->sources->pdata[index]);
    struct scoring *scoring = live->scoring;
    find_open_calls(process, scoring->timings);
    struct reading *reading = reader_read(scoring->reader, process, index, start_ns,
                                          process->latest_ns, changes, scoring->timings);
    reading->was_held = was_held;
    leave(scoring, reading);
    if (!scoring->is_busy && !evtimer_pending(scoring->timer, NULL)) /* an ended job runs again */
        timer_start(scoring->timer, GATHER_MS);
}

const struct outline *scoring_outline(const struct live_job *live, uint32_t index)
{
    return live->scoring ? reader_outline(live->scoring->reader, index) : NULL;
}

void scoring_take_reading(const struct source *source, struct reading *reading)
{
    struct live_job *live = source->live;
    if (!live->scoring)
        live->scoring = scoring_create(live, source);
    leave(live->scoring, reading);
    if (!live->scoring->is_busy && !evtimer_pending(live->scoring->timer, NULL))
        timer_start(live->scoring->timer, GATHER_MS);
}

void scoring_take_ending(struct live_job *live, uint32_t index)
{
    const struct process *process = live->job->processes->pdata[index];
    if (live->scoring && !process->is_runner)
        leave(live->scoring, reading_without_figures(process, index, NODE_GAP, process->latest_ns));
}

void scoring_finish(struct live_job *live)
{
    if (!live->scoring || live->outflow)
        return;
    evtimer_del(live->scoring->timer);
    live->scoring->news_bytes = 0;
    desk_work(live->scoring->desk, true);
    publish(live->scoring);
}

bool scoring_is_busy(const struct live_job *live)
{
    return live->scoring && live->scoring->is_busy;
}
