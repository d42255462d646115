#include "lib/anomaly/usage.h"

#include <math.h>

static float *usage_field(struct graph_usage *usage, const struct counter *counter)
{
    const enum metric_use use =
        counter->kind == WIRE_CUMULATIVE ? counter->metric->use : METRIC_OTHER;
    return use == METRIC_IO          ? &usage->io_bytes
           : use == METRIC_CPU       ? &usage->cpu_s
           : use == METRIC_RUN_QUEUE ? &usage->run_queue_s
           : use == METRIC_SLEEPS    ? &usage->sleeps
                                     : NULL;
}

struct graph_usage usage_begin(const struct process *process)
{
    struct graph_usage usage = {NAN, NAN, NAN, NAN};
    for (guint i = 0; i < process->counters->len; i++) {
        float *field = usage_field(&usage, &g_array_index(process->counters, struct counter, i));
        if (field)
            *field = 0;
    }
    return usage;
}

void usage_take(struct graph_usage *usage, const struct process *process,
                const struct change *change)
{
    if (change->index >= process->counters->len)
        return;
    const struct counter *counter =
        &g_array_index(process->counters, struct counter, change->index);
    float *field = usage_field(usage, counter);
    if (field)
        *field += graph_amount(change->amount);
}
