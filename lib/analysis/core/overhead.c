#include "lib/analysis/core/overhead.h"

#include "lib/analysis/core/result.h"
#include "lib/analysis/core/score_costs.h"

static double recorded_calls_s(const struct profile *profile, double read_s)
{
    double sum_s = 0;
    uint64_t mpi_calls = 0, timed_mpi_calls = 0;
    for (uint32_t row = 1; row < profile->layout.count; row++) {
        const struct figures *figures = &profile->totals[row].figures;
        const enum wire_kind kind = profile->layout.rows[row].region->kind;
        if (kind == WIRE_MPI) {
            mpi_calls += figures->calls;
            timed_mpi_calls += figures->timed_calls;
        } else {
            sum_s +=
                calls_cost_s(call_costs_of(kind, read_s), figures->calls, figures->timed_calls);
        }
    }
    return sum_s + mpi_calls_cost_s(read_s, mpi_calls, timed_mpi_calls,
                                    profile->totals[0].figures.inclusive_s);
}

static uint64_t count_samples(const struct process *process)
{
    uint64_t samples = 0;
    for (guint i = 0; i < process->threads->len; i++) {
        const struct thread *thread = process->threads->pdata[i];
        for (guint spot = 0; spot < thread->spots->len; spot++)
            samples += thread_spot(thread, spot)->samples;
    }
    return samples;
}

json_t *overhead_json(const struct scope *scope, const struct profile *profile)
{
    if (scope->job->state == JOB_IMPORTED || scope->members->len == 0)
        return NULL;
    const struct clock_costs clocks = clock_costs_calibrated();
    double calls_s =
        recorded_calls_s(profile, clock_read_s(&clocks, scope_member(scope, 0)->process->clock));
    double samples_s = 0, reporter_s = 0;
    for (guint i = 0; i < scope->members->len; i++) {
        const struct process *process = scope_member(scope, i)->process;
        const struct counter *reporter = process_system_counter(process, WIRE_REPORTER_CPU_S);
        calls_s += dropped_calls_cost_s(process);
        samples_s += (double)count_samples(process) * SAMPLE_COST_S;
        reporter_s += reporter ? reporter->value : NAN;
    }
    const double sum_s = calls_s + samples_s + reporter_s;
    json_t *object = json_object();
    put_real(object, "estimated_s", sum_s);
    put_real(object, "share", sum_s / profile->totals[0].figures.inclusive_s);
    put_real(object, "calls_s", calls_s);
    put_real(object, "samples_s", samples_s);
    put_real(object, "reporter_s", reporter_s);
    return object;
}
