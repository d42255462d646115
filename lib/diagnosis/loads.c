#include "lib/diagnosis/loads.h"

#include "lib/analysis/core/result.h"
#include "lib/analysis/core/tally.h"
#include "lib/diagnosis/calls.h"
#include "lib/diagnosis/survey.h"

static struct load load_of(const struct scope *scope, const struct member *member)
{
    const struct process *process = member->process;
    const int64_t window_ns = scope->window ? job_latest_ns(scope->job) - scope->covered_ns : 0;
    struct load load = {
        .member = member,
        .wall_s = fmax(seconds_of(process->latest_ns - MAX(process->start_ns, window_ns)), 0),
        .cpu_s = process_counter_value(process, WIRE_CPU_S),
        .queued_s = process_counter_value(process, WIRE_RUN_QUEUE_S),
    };
    load.useful_s = load.wall_s;
    uint64_t most_ticks = 0;
    for (guint t = 0; t < process->threads->len; t++) {
        const struct thread *thread = process->threads->pdata[t];
        g_autofree uint64_t *exclusive = thread_exclusive_ticks(thread);
        uint64_t ticks[2] = {0}; /* outside MPI, and inside */
        for (guint i = 0; i < thread->nodes->len; i++)
            ticks[call_is_mpi(thread_node(thread, i)->path->region)] += exclusive[i];
        if (ticks[true] > most_ticks)
            load.useful_s = (double)ticks[false] * process->seconds_per_tick;
        most_ticks = MAX(most_ticks, ticks[true]);
    }
    return load;
}

GArray *loads_of(const struct scope *scope)
{
    GArray *loads = g_array_new(FALSE, FALSE, sizeof(struct load));
    for (guint i = 0; i < scope->members->len; i++) {
        const struct load load = load_of(scope, scope_member(scope, i));
        g_array_append_val(loads, load);
    }
    return loads;
}
