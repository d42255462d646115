#include "lib/anomaly/usage.h"

#include <math.h>

static float *usage_field(struct graph_usage *usage, const struct counter *counter)
{
    const char *name = counter->metric->name;
    if (counter->kind != WIRE_CUMULATIVE)
        return NULL;
    if (strcmp(name, WIRE_IO_READ_BYTES) == 0 || strcmp(name, WIRE_IO_WRITTEN_BYTES) == 0)
        return &usage->io_bytes;
    return strcmp(name, WIRE_CPU_S) == 0                ? &usage->cpu_s
           : strcmp(name, WIRE_RUN_QUEUE_S) == 0        ? &usage->run_queue_s
           : strcmp(name, WIRE_VOLUNTARY_SWITCHES) == 0 ? &usage->sleeps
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

void usage_take(struct graph_usage *usage, GArray *others, const struct process *process,
                const struct change *change)
{
    if (change->index >= process->counters->len)
        return;
    const struct counter *counter =
        &g_array_index(process->counters, struct counter, change->index);
    const struct graph_counter gain = {counter->metric, graph_amount(change->amount)};
    float *field = usage_field(usage, counter);
    if (field)
        *field += gain.amount;
    else if (strcmp(counter->metric->name, WIRE_REPORTER_CPU_S) != 0)
        g_array_append_val(others, gain);
}
