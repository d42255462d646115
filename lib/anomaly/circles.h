/* What blame keeps of the ranks, and of each circle of them that messages join. */
#ifndef PERFD_ANOMALY_CIRCLES_H
#define PERFD_ANOMALY_CIRCLES_H

#include "lib/anomaly/scorer.h"

/* Ranks that edges join, or all. */
struct circle {
    float latest_s; /* how late its latest rank is around this slice */
    uint32_t latest;
    float delay_s; /* that is still travelling */
    uint32_t culprit;
    uint32_t quiet_slices;
    bool has_link; /* some of its ranks are blamed for the network */

    /* Of the slice at hand. */
    uint32_t waiting;
    float network_score;
    uint32_t longest; /* the rank that waits most for messages, with no rank to explain it */
};

struct member {
    uint32_t parent; /* in the forest of circles */
    struct circle circle;
    float behind_s;  /* lost in an unbroken run of abnormal slices */
    bool has_waited; /* in MPI, at some time */
    bool is_link_end;
    float network_score;
};

struct blame {
    GArray *members;
    struct circle all;
    bool spans_hosts;

    /* Of the slice at hand. */
    const struct graph *graph;
    const struct finding *findings;
    struct score_cell *cells;
};

static inline struct member *member_at(const struct blame *blame, uint32_t index)
{
    return &g_array_index(blame->members, struct member, index);
}

struct circle *circle_of(const struct blame *blame, uint32_t index);

/* Joins the circles by the edges of the graph at hand, and forgets what is past. */
void circles_begin_slice(struct blame *blame);

#endif
