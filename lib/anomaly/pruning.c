#include "lib/anomaly/pruning.h"

#include <math.h>
#include <stdlib.h>

#include "lib/base/compare.h"

static double weight_of(const struct anomaly *event)
{
    return event->is_open ? INFINITY : event->lost_s;
}

void events_drop_smallest(struct anomaly_log *log)
{
    g_autofree double *weights = g_new(double, log->events->len);
    for (guint i = 0; i < log->events->len; i++)
        weights[i] = weight_of(anomaly_at(log, i));
    qsort(weights, log->events->len, sizeof *weights, compare_double);
    const double limit = weights[ANOMALIES_MAX / 4];
    log->revision++;
    for (guint i = 0, dropped = 0; i < log->events->len;) {
        struct anomaly *event = anomaly_at(log, i);
        event->revision = log->revision;
        if (event->is_open || event->lost_s > limit || dropped == ANOMALIES_MAX / 4) {
            i++;
            continue;
        }
        g_array_remove_index(log->events, i);
        dropped++;
        log->omitted_events++;
    }
}
