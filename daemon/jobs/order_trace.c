/* SET_TRACE. An order's number is its version; see trace_use.h. */
#include "daemon/jobs/orders.h"

#include "lib/analysis/core/trace_use.h"

static uint32_t wanted(const struct job *job, const struct process *process)
{
    const struct trace_switch *change = trace_switch_for(job, process);
    if (!change && !(job->trace_flushes && process->trace.is_on))
        return NO_INDEX;
    return (uint32_t)job->trace_flushes << TRACE_SWITCH_BITS | (change ? change->version : 0);
}

static bool is_answered(const struct job *job G_GNUC_UNUSED, const struct process *process,
                        uint32_t order)
{
    return process->trace.version == order;
}

/* With no switch, the order has only its version, and changes nothing. */
static void put_fields(struct wire_writer *writer, const struct job *job, uint32_t order)
{
    wire_put_uint(writer, order);
    for (uint32_t i = 0; i < job->trace_switches->len; i++) {
        const struct trace_switch *change = job_trace_switch_at(job, i);
        if (change->version != trace_switch_version(order))
            continue;
        wire_put_uint(writer, change->is_on);
        wire_put_uint(writer, (uint64_t)change->keep_ns);
        wire_put_uint(writer,
                      change->stop_ns ? (uint64_t)(change->stop_ns + job_clock_step_ns(job)) : 0);
        wire_put_uint(writer, change->waits);
    }
}

const struct order_kind trace_order = {WIRE_SET_TRACE, wanted, is_answered, put_fields};

uint32_t orders_flush_trace(struct live_job *live)
{
    struct job *job = live->job;
    /* A process may show a count from an earlier daemon. */
    for (guint i = 0; i < job->processes->len; i++) {
        const struct process *process = job->processes->pdata[i];
        if (trace_has_flushed(process, job->trace_flushes) && process->ending == WIRE_RUNNING)
            job->trace_flushes = trace_flushes_of(process);
    }
    job->trace_flushes = job->trace_flushes == UINT16_MAX ? 1 : job->trace_flushes + 1;
    orders_issue(live);
    return job->trace_flushes;
}
