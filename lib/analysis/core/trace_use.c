#include "lib/analysis/core/trace_use.h"

#include <signal.h>

#include "lib/analysis/core/rank_list.h"
#include "lib/analysis/core/result.h"
#include "lib/analysis/core/table.h"

#define LAUNCHER_NS INT64_C(2500000000) /* that it takes to end a job after a rank's crash */

static bool is_for(const struct trace_switch *change, int32_t rank)
{
    g_autoptr(GArray) ranks = change->ranks ? rank_set_parse(change->ranks) : NULL;
    return !change->ranks || (ranks && rank_set_has(ranks, rank));
}

const struct trace_switch *trace_switch_for(const struct job *job, const struct process *process)
{
    for (uint32_t i = job->trace_switches->len; i-- > 0;)
        if (is_for(job_trace_switch_at(job, i), process->rank))
            return job_trace_switch_at(job, i);
    return NULL;
}

static bool has_traced(const struct process *process)
{
    return process->trace.is_on || process->trace.events;
}

bool job_has_trace(const struct job *job)
{
    for (guint i = 0; i < job->processes->len; i++)
        if (has_traced(job->processes->pdata[i]))
            return true;
    return job->spool_events > 0;
}

static bool is_tracing(const struct process *process)
{
    return process->trace.is_on && process->ending == WIRE_RUNNING;
}

/* Workers often end by _exit, and so may vanish, or by one of these signals. */
static bool has_crashed(const struct process *process)
{
    if (process->ending == WIRE_VANISHED)
        return !process->parent_id;
    return process->ending == WIRE_ABORTED ||
           (process->ending == WIRE_SIGNALLED && process->status != SIGTERM &&
            process->status != SIGPIPE);
}

bool trace_outlives_crash(const struct job *job, int64_t since_ns, int64_t now_ns)
{
    bool has_crash = false, has_survivor = false;
    for (guint i = 0; i < job->processes->len; i++) {
        const struct process *process = job->processes->pdata[i];
        const int64_t keep_ns = process->trace.events ? process->trace.keep_ns : 0;
        const int64_t age_ns = now_ns - process->latest_ns;
        has_survivor |= keep_ns && is_tracing(process);
        has_crash |= keep_ns && has_crashed(process) && process->latest_ns > since_ns &&
                     age_ns >= MIN(keep_ns / 4, LAUNCHER_NS) && age_ns < keep_ns + LAUNCHER_NS;
    }
    return has_crash && has_survivor;
}

/* NULL if it is timed, since only the processes know what they went back to. */
static const struct trace_switch *latest_start(const struct job *job)
{
    for (uint32_t i = job->trace_switches->len; i-- > 0;)
        if (job_trace_switch_at(job, i)->is_on)
            return job_trace_switch_at(job, i)->stop_ns ? NULL : job_trace_switch_at(job, i);
    return NULL;
}

/* A process that was killed may have sent events after its last report. */
uint64_t trace_events(const struct job *job)
{
    uint64_t reported = 0, accounted = job->spool_events + job->spool_given_up;
    for (guint i = 0; i < job->processes->len; i++) {
        const struct process *process = job->processes->pdata[i];
        reported += process->trace.events;
        accounted += process->trace.dropped;
    }
    return MAX(reported, accounted);
}

/* Its daemon may have died with it, and left a spool that is ahead of the job's counts. */
static bool has_vanished_process(const struct job *job)
{
    for (guint i = 0; i < job->processes->len; i++)
        if (((const struct process *)job->processes->pdata[i])->ending == WIRE_VANISHED)
            return true;
    return false;
}

uint64_t trace_events_astray(const struct job *job)
{
    if (job->state == JOB_RUNNING || (job->hosts->len == 0 && has_vanished_process(job)))
        return 0;
    uint64_t accounted = job->spool_events + job->spool_given_up;
    for (guint i = 0; i < job->processes->len; i++)
        accounted += ((const struct process *)job->processes->pdata[i])->trace.dropped;
    return trace_events(job) - accounted;
}

json_t *trace_summary(const struct job *job)
{
    if (!job_has_trace(job))
        return NULL;
    const struct trace_switch *start = latest_start(job);
    struct process_trace sum = {.keep_ns = start ? start->keep_ns : 0};
    for (guint i = 0; i < job->processes->len; i++) {
        const struct process *process = job->processes->pdata[i];
        sum.is_on |= is_tracing(process);
        sum.keep_ns = start ? sum.keep_ns : MAX(sum.keep_ns, process->trace.keep_ns);
        sum.dropped += process->trace.dropped;
    }
    json_t *summary = json_object();
    put_text(summary, "mode", sum.keep_ns ? "last" : job->trace_switches->len ? "windows" : "all");
    put(summary, "on", json_boolean(sum.is_on));
    put_real(summary, "last_s", sum.keep_ns ? seconds_of(sum.keep_ns) : NAN);
    put_count(summary, "events", trace_events(job));
    put_count(summary, "dropped_events",
              sum.dropped + job->spool_given_up + trace_events_astray(job));
    put_count(summary, "spool_bytes", job->spool_bytes);
    return summary;
}

/* Processes whose tracing is alike. */
struct group {
    const char *state;
    int64_t keep_ns;
    int64_t stop_ns;
    GArray *ranks;
    uint64_t events;
    uint64_t lost;
};

static struct group group_like(const struct job *job, const struct process *process)
{
    const struct trace_switch *change = trace_switch_for(job, process);
    if (process->ending != WIRE_RUNNING)
        return (struct group){.state = "ended"};
    if (change && trace_switch_version(process->trace.version) != change->version)
        return (struct group){.state = "pending"};
    if (!process->trace.is_on)
        return (struct group){.state = "off"};
    const bool is_timed = change && change->stop_ns > process->latest_ns;
    return (struct group){"on", process->trace.keep_ns, .stop_ns = is_timed ? change->stop_ns : 0};
}

static struct group *find_group(GArray *groups, struct group like)
{
    for (guint i = 0; i < groups->len; i++) {
        struct group *group = &g_array_index(groups, struct group, i);
        if (g_str_equal(group->state, like.state) && group->keep_ns == like.keep_ns &&
            group->stop_ns == like.stop_ns)
            return group;
    }
    like.ranks = rank_set_create();
    g_array_append_val(groups, like);
    return &g_array_index(groups, struct group, groups->len - 1);
}

static void put_group(json_t *row, const struct scope *scope, const struct group *group)
{
    put_text(row, "state", group->state);
    rank_set_put(group->ranks, row);
    put_real(row, "last_s", group->keep_ns ? seconds_of(group->keep_ns) : NAN);
    put_real(row, "stop_s", scope_instant_s(scope, group->stop_ns));
    put_count(row, "events", group->events);
    put_count(row, "dropped_events", group->lost);
}

static void put_switch(json_t *row, const struct scope *scope, const struct trace_switch *change)
{
    put_count(row, "version", change->version);
    put(row, "on", json_boolean(change->is_on));
    put_text(row, "ranks_text", change->ranks);
    put_real(row, "set_s", scope_instant_s(scope, change->set_ns));
    put_real(row, "stop_s", scope_instant_s(scope, change->stop_ns));
    put_real(row, "last_s", change->keep_ns ? seconds_of(change->keep_ns) : NAN);
    put(row, "wait", json_boolean(change->waits));
}

bool analyse_trace(const struct scope *scope, const json_t *options G_GNUC_UNUSED, json_t *result,
                   struct error *err G_GNUC_UNUSED)
{
    g_autoptr(GArray) groups = g_array_new(FALSE, FALSE, sizeof(struct group));
    for (guint i = 0; i < scope->members->len; i++) {
        const struct member *member = scope_member(scope, i);
        struct group *group = find_group(groups, group_like(scope->job, member->process));
        rank_set_add(group->ranks, member->rank);
        group->events += member->process->trace.events;
        group->lost += member->process->trace.dropped;
    }
    json_t *rows = put_array(result, "groups"), *switches = put_array(result, "switches");
    for (guint i = 0; i < groups->len; i++) {
        put_group(add_object(rows), scope, &g_array_index(groups, struct group, i));
        g_array_unref(g_array_index(groups, struct group, i).ranks);
    }
    for (uint32_t i = 0; i < scope->job->trace_switches->len; i++)
        put_switch(add_object(switches), scope, job_trace_switch_at(scope->job, i));
    return true;
}
