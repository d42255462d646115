#include "lib/anomaly/cpu_use.h"

#include <math.h>

#define MEMORY 64
#define LEAST_STEP 0.1f

static void learn(struct usual *usual, float amount_s, const struct graph_node *node)
{
    if (!isnan(amount_s))
        usual_learn(usual, amount_s / node->covered_s, LEAST_STEP, MEMORY);
}

static bool asks_for_more(const struct cpu_use *use, const struct graph_node *node)
{
    const float usual = use->running.level + use->queued.level;
    return usual_is_known(&use->running) &&
           node->usage.cpu_s + node->usage.run_queue_s > (usual + LEAST_STEP) * node->covered_s;
}

void cpu_use_learn(struct cpu_use *use, const struct graph_node *node)
{
    if (node->covered_s <= 0)
        return;
    if (asks_for_more(use, node)) {
        learn(&use->next_running, node->usage.cpu_s, node);
        learn(&use->next_queued, node->usage.run_queue_s, node);
    } else {
        use->next_running = use->next_queued = (struct usual){0};
    }
    learn(&use->running, node->usage.cpu_s, node);
    learn(&use->queued, node->usage.run_queue_s, node);
    if (usual_is_known(&use->next_running))
        *use = (struct cpu_use){.running = use->next_running, .queued = use->next_queued};
}
