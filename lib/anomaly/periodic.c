#include "lib/anomaly/periodic.h"

#include <math.h>

#define HALT_SIZE 1.0 /* lost against usual */
#define LOSS_FACTOR 2.0
#define PERIOD_ERROR 0.1

static bool may_be_halt(const struct anomaly *event)
{
    return (event->cause == CAUSE_WORK || event->cause == CAUSE_IO) && event->rows->len &&
           (event->is_open || event->lost_s > HALT_SIZE * event->usual_s);
}

static bool have_same_ranks(const struct anomaly *halt, const struct anomaly *event)
{
    if (halt->rows->len > 1)
        return event->rows->len > 1 || event->is_open;
    return event->rows->len == 1 &&
           g_array_index(halt->rows, uint32_t, 0) == g_array_index(event->rows, uint32_t, 0);
}

/* One that is open may yet grow to be like it. */
static bool is_like(const struct anomaly *halt, const struct anomaly *event)
{
    return have_same_ranks(halt, event) && halt->path == event->path &&
           event->lost_s < LOSS_FACTOR * halt->lost_s &&
           (event->is_open || halt->lost_s < LOSS_FACTOR * event->lost_s);
}

/* The latest earlier one that is like it, or NO_INDEX. */
static uint32_t forerunner_of(const struct anomaly_log *log, uint32_t index)
{
    const struct anomaly *event = anomaly_at(log, index);
    for (uint32_t i = index; may_be_halt(event) && i-- > 0;) {
        const struct anomaly *earlier = anomaly_at(log, i);
        if (!earlier->is_open && may_be_halt(earlier) && is_like(earlier, event))
            return i;
    }
    return NO_INDEX;
}

int64_t *events_periods_ns(const struct anomaly_log *log)
{
    int64_t *periods_ns = g_new0(int64_t, log->events->len + 1);
    for (uint32_t third = 0; third < log->events->len; third++) {
        const uint32_t second = forerunner_of(log, third);
        const uint32_t first = second == NO_INDEX ? NO_INDEX : forerunner_of(log, second);
        if (first == NO_INDEX)
            continue;
        const int64_t earlier_ns =
            anomaly_at(log, second)->start_ns - anomaly_at(log, first)->start_ns;
        const int64_t later_ns =
            anomaly_at(log, third)->start_ns - anomaly_at(log, second)->start_ns;
        if (later_ns <= 0 || fabs((double)later_ns - (double)earlier_ns) >
                                 PERIOD_ERROR * (double)later_ns + (double)log->slice_ns)
            continue;
        periods_ns[third] = later_ns;
        if (!anomaly_at(log, third)->is_open)
            periods_ns[first] = periods_ns[second] = later_ns;
    }
    return periods_ns;
}
