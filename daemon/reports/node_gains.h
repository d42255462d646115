/* What the nodes of one thread gain in a report. A report tells of them in any order, and of some
 * several times; this puts them in order without sorting. */
#ifndef PERFD_DAEMON_REPORTS_NODE_GAINS_H
#define PERFD_DAEMON_REPORTS_NODE_GAINS_H

#include "lib/model/changes.h"

#define GAINS_PER_GROUP 64

struct gain_group {
    uint64_t used; /* a bit for each */
    struct {
        uint64_t calls, ticks;
    } gains[GAINS_PER_GROUP];
};

/* Starts as zeros. */
struct node_gains {
    struct gain_group *groups; /* `first`, or on the heap */
    uint32_t count, capacity;
    struct gain_group first[4];
};

void node_gains_extend(struct node_gains *gains, uint32_t node);
void node_gains_clear(struct node_gains *gains);

/* Append them to `changes`, and start afresh. */
void node_gains_flush(struct node_gains *gains, uint32_t thread, GArray *changes);

static inline void node_gains_add(struct node_gains *gains, uint32_t node, uint64_t calls,
                                  uint64_t ticks)
{
    if (!calls && !ticks)
        return;
    if (node / GAINS_PER_GROUP >= gains->count)
        node_gains_extend(gains, node);
    struct gain_group *group = &gains->groups[node / GAINS_PER_GROUP];
    const unsigned at = node % GAINS_PER_GROUP;
    const bool is_used = group->used >> at & 1;
    group->used |= UINT64_C(1) << at;
    group->gains[at].calls = calls + (is_used ? group->gains[at].calls : 0);
    group->gains[at].ticks = ticks + (is_used ? group->gains[at].ticks : 0);
}

#endif
