#include "lib/anomaly/circles.h"

#include <math.h>

/* A delay travels by one rank with each exchange, so ranks wait long after its cause has gone. It
 * is remembered until nobody has waited for this many slices. */
#define QUIET_SLICES 3

static uint32_t root_of(const struct blame *blame, uint32_t index)
{
    while (member_at(blame, index)->parent != index) {
        struct member *member = member_at(blame, index);
        index = member->parent = member_at(blame, member->parent)->parent;
    }
    return index;
}

struct circle *circle_of(const struct blame *blame, uint32_t index)
{
    return &member_at(blame, root_of(blame, index))->circle;
}

/* Edges are remembered, since ranks that wait send nothing. */
static void join_circles(struct blame *blame)
{
    const struct graph *graph = blame->graph;
    for (uint32_t i = blame->members->len; i < graph->node_count; i++)
        g_array_append_val(blame->members, ((struct member){.parent = i}));
    for (uint32_t i = 0; i < graph->node_count; i++)
        for (uint32_t edge = 0; edge < graph->nodes[i].edge_count; edge++) {
            const uint32_t a = root_of(blame, i),
                           b = root_of(blame, graph->nodes[i].edges[edge].to);
            member_at(blame, MAX(a, b))->parent = MIN(a, b);
        }
}

static void begin_slice(struct circle *circle)
{
    if (++circle->quiet_slices > QUIET_SLICES)
        *circle = (struct circle){.quiet_slices = QUIET_SLICES};
    *circle = (struct circle){.latest_s = -INFINITY,
                              .delay_s = circle->delay_s,
                              .culprit = circle->culprit,
                              .quiet_slices = circle->quiet_slices,
                              .has_link = circle->has_link,
                              .longest = NO_INDEX};
}

void circles_begin_slice(struct blame *blame)
{
    join_circles(blame);
    for (uint32_t i = 1; i < blame->graph->node_count; i++)
        blame->spans_hosts |= blame->graph->nodes[i].host != blame->graph->nodes[0].host;
    begin_slice(&blame->all);
    for (uint32_t i = 0; i < blame->graph->node_count; i++)
        begin_slice(&member_at(blame, i)->circle);
}
