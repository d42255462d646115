#include "lib/analysis/core/trace_totals.h"

#include "lib/analysis/core/result.h"
#include "lib/analysis/core/trace_use.h"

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
        sum.is_on |= trace_is_on(process);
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
