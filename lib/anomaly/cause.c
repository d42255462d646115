#include "lib/anomaly/cause.h"

#include <math.h>

static bool has_io_nearby(const struct subject *subject)
{
    const struct moment *moment = &subject->moments[SERIES_JUDGED];
    return moment[-1].has_io_burst || moment[0].has_io_burst || moment[1].has_io_burst;
}

/* The loss may be that of a call that began in an earlier slice, so at most this one's counts. */
enum anomaly_cause likely_cause(const struct subject *subject, const struct graph_node *node,
                                const struct finding *finding)
{
    const float half_s = CLAMP(finding->own.lost_s, 0, node->covered_s) / 2;
    const float taken_s = subject->series[BY_RUN_QUEUE].lost_s[SERIES_JUDGED];
    const float queued_s = beyond_usual(&subject->cpu.queued, node->usage.run_queue_s, node);
    const float off_cpu_s = -beyond_usual(&subject->cpu.running, node->usage.cpu_s, node);
    if (node->state == NODE_SPREAD && !(queued_s > half_s) && !(off_cpu_s < -half_s) &&
        node->usage.cpu_s < node->covered_s / 2)
        return CAUSE_STOPPED;
    if (finding->cause == CAUSE_IO || has_io_nearby(subject))
        return CAUSE_IO;
    if (taken_s > half_s || (queued_s > half_s && off_cpu_s > 0))
        return CAUSE_CPU;
    /* Off the CPU without having slept, as when a hypervisor takes it. */
    if (off_cpu_s > half_s && subject->cpu.running.level > 0.5f)
        return beyond_usual(&subject->sleeps, node->usage.sleeps, node) >= 0.5f ||
                       node->usage.cpu_s < node->covered_s / 10
                   ? CAUSE_IO
                   : CAUSE_CPU;
    return CAUSE_WORK;
}
