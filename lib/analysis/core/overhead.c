#include "lib/analysis/core/overhead.h"

#include "lib/analysis/core/result.h"
#include "lib/analysis/core/score_costs.h"

static double recorded_calls_s(const struct job *job, const struct profile *profile, double read_s)
{
    const struct row *rows = profile->layout.rows;
    g_autofree uint64_t *calls_of_name = g_new0(uint64_t, job->lists.regions->len);
    for (uint32_t row = 1; row < profile->layout.count; row++)
        calls_of_name[rows[row].region->id] += profile->figures[row].calls;

    double sum_s = 0;
    for (uint32_t row = 1; row < profile->layout.count; row++) {
        const struct figures *figures = &profile->figures[row];
        const struct region *region = rows[row].region;
        const double calls_per_s =
            (double)calls_of_name[region->id] / profile->figures[0].inclusive_s;
        const struct call_costs costs = region->kind == WIRE_MPI
                                            ? mpi_call_costs_of(region->name, calls_per_s, read_s)
                                            : call_costs_of(region->kind, read_s);
        sum_s += calls_cost_s(costs, figures->calls, figures->timed_calls);
    }
    return sum_s;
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
    const double read_s = clock_read_s(&clocks, scope_member(scope, 0)->process->clock);
    double calls_s = recorded_calls_s(scope->job, profile, read_s);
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
    put_real(object, "share", sum_s / profile->figures[0].inclusive_s);
    put_real(object, "calls_s", calls_s);
    put_real(object, "samples_s", samples_s);
    put_real(object, "reporter_s", reporter_s);
    return object;
}
