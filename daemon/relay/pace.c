#include "daemon/relay/pace.h"

/* A job's weight counts the rows that one round of reports can change at its root. */
#define WEIGHT_OF_PROCESS 40
#define EAGER_WEIGHT_MAX 8000
#define WEIGHT_PER_MS 240
#define PERIOD_MIN_MS 500
#define BRIEF_PERIOD_MIN_MS 1000 /* as long as a node holds a batch of reports */
#define PERIOD_MAX_MS 60000

static uint64_t weight_of(const struct job *job)
{
    uint64_t weight = 0;
    for (guint i = 0; i < job->processes->len; i++) {
        const struct process *process = job->processes->pdata[i];
        if (process->ending != WIRE_RUNNING)
            continue;
        weight += WEIGHT_OF_PROCESS;
        for (guint k = 0; k < process->threads->len; k++)
            weight += ((const struct thread *)process->threads->pdata[k])->nodes->len;
    }
    return weight;
}

/* Once brief, readings stay so: each change of their form would look like an anomaly. */
struct relay_pace pace_for(const struct job *job, struct relay_pace before)
{
    const uint64_t weight = weight_of(job);
    if (weight <= EAGER_WEIGHT_MAX / (before.period_ms ? 2 : 1))
        return (struct relay_pace){0, before.is_brief};
    const bool is_brief = before.is_brief || weight > 2 * (uint64_t)EAGER_WEIGHT_MAX;
    const uint32_t least_ms = is_brief ? BRIEF_PERIOD_MIN_MS : PERIOD_MIN_MS;
    const uint32_t period_ms = (uint32_t)CLAMP(weight / WEIGHT_PER_MS, least_ms, PERIOD_MAX_MS);
    const bool is_near = period_ms < before.period_ms * 1.25 && period_ms > before.period_ms * 0.75;
    return (struct relay_pace){is_near ? before.period_ms : period_ms, is_brief};
}
