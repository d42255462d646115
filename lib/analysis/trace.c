/* The state of each process's trace, and the switches that led to it. */
#include "lib/analysis/core/rank_list.h"
#include "lib/analysis/core/result.h"
#include "lib/analysis/core/table.h"
#include "lib/analysis/core/trace_use.h"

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
