#include "lib/anomaly/pollers.h"

#include <math.h>

#define RECENT_SLICES 3   /* a wait may be booked that much later than its reason */
#define LEAST_SLICES 0.3f /* that the other rank has lost in those */
#define VICTIM_FACTOR 3   /* by which that is more than the poller's own */

static float kept_off_s(const struct subject *subject, const struct graph_node *node, float slice_s)
{
    float sum_s = node->state == NODE_STOPPED ? slice_s : 0;
    for (int back = 0; back < RECENT_SLICES; back++)
        sum_s += fmaxf(subject->series[BY_RUN_QUEUE].lost_s[MOMENT_NOW - back], 0);
    return sum_s;
}

static void acquit(struct subject *subject)
{
    struct moment *now = &subject->moments[MOMENT_NOW];
    if (!now->pace.polls || now->pace.between_s <= 0 || !pace_is_mostly_between(&now->pace))
        return;
    now->is_held_up = true;
    now->pace.lost_s -= now->pace.between_s;
    now->pace.between_s = 0;
    subject->series[BY_PAST].lost_s[MOMENT_NOW] = NAN;
}

void pollers_acquit(struct subject *subjects, const struct graph *graph)
{
    const float slice_s = (float)(graph->end_ns - graph->start_ns) / 1e9f;
    float most_s = 0;
    for (uint32_t i = 0; i < graph->node_count; i++)
        most_s = fmaxf(most_s, kept_off_s(&subjects[i], &graph->nodes[i], slice_s));
    for (uint32_t i = 0; most_s >= LEAST_SLICES * slice_s && i < graph->node_count; i++)
        if (VICTIM_FACTOR * kept_off_s(&subjects[i], &graph->nodes[i], slice_s) < most_s)
            acquit(&subjects[i]);
}
