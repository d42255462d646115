#include "lib/analysis/core/totals.h"

#include "lib/analysis/core/result.h"
#include "lib/analysis/core/tally.h"
#include "lib/base/fields.h"

static void add_to(double *sum, double amount)
{
    *sum = isnan(*sum) ? amount : *sum + amount;
}

/* Returns its calls. */
static uint64_t add_process(double *sums, const struct process *process)
{
    uint64_t calls = 0;
    for (guint i = 0; i < process->counters->len; i++) {
        const struct counter *counter = &g_array_index(process->counters, struct counter, i);
        if (counter == process_system_counter(process, counter->metric->name))
            add_to(&sums[counter->metric->id], counter->value);
    }
    for (guint t = 0; t < process->threads->len; t++) {
        const struct thread *thread = process->threads->pdata[t];
        for (guint i = 0; i < thread->values->len; i++) {
            const struct value *value = &g_array_index(thread->values, struct value, i);
            add_to(&sums[value->metric->id], value->amount);
        }
        for (uint32_t i = 1; i < thread->nodes->len; i++)
            calls += thread_node(thread, i)->calls;
    }
    return calls;
}

double totals_span_s(const struct scope *scope, guint first, guint end)
{
    int64_t start_ns = INT64_MAX, latest_ns = 0;
    double longest_s = 0;
    for (guint i = first; i < end; i++) {
        const struct process *process = scope_member(scope, i)->process;
        start_ns = MIN(start_ns, process->start_ns);
        latest_ns = MAX(latest_ns, process->latest_ns);
        longest_s = fmax(longest_s, process_life_s(process));
    }
    const int64_t span_ns = latest_ns - start_ns;
    return fmax(longest_s, seconds_of(scope->window ? MIN(span_ns, scope->covered_ns) : span_ns));
}

static void put_counted(json_t *counters, const json_t *counted)
{
    json_t *counter = json_object();
    put_real(counter, "inclusive", number_at(counted, "total"));
    put_real(counter, "inclusive_s", number_at(counted, "seconds"));
    put(counter, "estimated", json_boolean(flag_at(counted, "estimated")));
    put(counter, "partial", json_boolean(flag_at(counted, "partial")));
    put(counters, text_or(counted, "name", ""), counter);
}

json_t *totals_as_figures(const struct scope *scope, guint first, guint end, const json_t *counted)
{
    const GPtrArray *metrics = scope->job->lists.metrics;
    g_autofree double *sums = g_new(double, metrics->len + 1);
    for (guint id = 0; id < metrics->len; id++)
        sums[id] = NAN;
    uint64_t calls = 0;
    for (guint i = first; i < end; i++)
        calls += add_process(sums, scope_member(scope, i)->process);
    json_t *counters = json_object(), *figures = json_object();
    for (guint id = 0; id < metrics->len; id++)
        if (isfinite(sums[id]))
            put(counters, ((const struct metric *)metrics->pdata[id])->name,
                json_pack("{sf}", "inclusive", sums[id]));
    for (size_t i = 0; i < json_array_size(counted); i++)
        put_counted(counters, json_array_get(counted, i));
    put(figures, "counters", counters);
    put_count(figures, "calls", calls);
    put_real(figures, "inclusive_s", totals_span_s(scope, first, end));
    return figures;
}
