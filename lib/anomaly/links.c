#include "lib/anomaly/links.h"

#define LINK_END_SHARE 0.7f
#define CHANCE_SHARE 0.3f /* of a wait, that the latest of many ranks explains by noise alone */
#define PEER_SHARE 0.4f
/* Within a host messages cross no network, and most waits are for work that has drifted apart. */
#define ONE_HOST_WEIGHT 0.4f

static bool waits_for_peers(const struct finding *finding)
{
    return finding->around.peer_s >= PEER_SHARE * finding->around.waited_s;
}

void links_note_wait(struct blame *blame, uint32_t index, float unexplained)
{
    const struct finding *finding = &blame->findings[index];
    struct circle *own = circle_of(blame, index);
    const float score = member_at(blame, index)->network_score =
        (blame->spans_hosts ? 1 : ONE_HOST_WEIGHT) * finding->waiting.score *
        MIN(unexplained / (1 - CHANCE_SHARE), 1);
    own->waiting += score >= SCORE_ABNORMAL;
    own->network_score = MAX(own->network_score, score);
    if (waits_for_peers(finding) &&
        (own->longest == NO_INDEX ||
         finding->around.peer_s > blame->findings[own->longest].around.peer_s))
        own->longest = index;
}

/* The ends of a slow link wait first and most, and are kept while the delay spreads. */
static void choose_link(struct blame *blame, struct circle *circle)
{
    const struct graph_node *node = &blame->graph->nodes[circle->longest];
    const float least_s = LINK_END_SHARE * blame->findings[circle->longest].around.peer_s;
    uint32_t other = circle->longest;
    for (uint32_t i = 0; i < node->edge_count; i++) {
        const float peer_s = blame->findings[node->edges[i].to].around.peer_s;
        if (peer_s >= least_s &&
            (other == circle->longest || peer_s > blame->findings[other].around.peer_s))
            other = node->edges[i].to;
    }
    member_at(blame, circle->longest)->is_link_end = member_at(blame, other)->is_link_end = true;
    circle->has_link = true;
}

static void blame_network(struct blame *blame, uint32_t index)
{
    struct circle *circle = circle_of(blame, index);
    struct member *member = member_at(blame, index);
    const struct finding *finding = &blame->findings[index];
    struct score_cell *cell = &blame->cells[index];
    const bool has_no_link = !circle->has_link && circle->longest == NO_INDEX;
    const float score = member->is_link_end || has_no_link ? member->network_score : 0;
    if (score < SCORE_NOTABLE || score <= cell->score)
        return;
    cell_describe(cell, &finding->waiting, CAUSE_NETWORK);
    cell->score = score;
    cell->waiting = has_no_link ? 0 : circle->waiting - (score >= SCORE_ABNORMAL);
}

void links_blame(struct blame *blame)
{
    for (uint32_t i = 0; i < blame->graph->node_count; i++) {
        struct circle *circle = &member_at(blame, i)->circle;
        if (!circle->has_link && circle->longest != NO_INDEX &&
            circle->network_score >= SCORE_ABNORMAL)
            choose_link(blame, circle);
    }
    for (uint32_t i = 0; i < blame->graph->node_count; i++)
        blame_network(blame, i);
}
