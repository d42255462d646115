#include "lib/analysis/core/trace_use.h"

#include <signal.h>

#include "lib/model/rank_set.h"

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
        has_survivor |= keep_ns && trace_is_on(process);
        has_crash |= keep_ns && has_crashed(process) && process->latest_ns > since_ns &&
                     age_ns >= MIN(keep_ns / 4, LAUNCHER_NS) && age_ns < keep_ns + LAUNCHER_NS;
    }
    return has_crash && has_survivor;
}
