/* Regions that were begun but got no node, since they are filtered or recording is off. Their ends
 * are still to come, so a node counts them in `skipped`. A thread also keeps the names of the
 * outermost SKIPS_MAX, to notice ends that do not match; one with no name kept matches any end. */
#ifndef PERFD_CORE_SKIPS_H
#define PERFD_CORE_SKIPS_H

#include "client-lib/core/tree.h"

#define SKIPS_MAX 4096

struct skip {
    const struct perfd_name *region;
    const struct perfd_node *node;
    uint32_t level;    /* how many of the node's skipped regions are outside this one */
    uint64_t instance; /* if the filter asks; else 0 */
};

/* `region` was begun in the current node. */
void skips_add(struct thread *thread, const struct perfd_name *region, uint64_t instance);

/* The innermost skipped region of the current node; NULL if there is none or it has no name. */
const struct skip *skips_top(const struct thread *thread);

/* End all but the outer `level` skipped regions of the current node. */
void skips_cut(struct thread *thread, uint32_t level);

/* The skipped regions of `closed` go on inside the current node. */
void skips_move(struct thread *thread, struct perfd_node *closed);

/* The quick end of a region whose gate is set, if it is the innermost of all. */
static inline bool skips_end_dropped(struct thread *thread, const struct perfd_name *region)
{
    if (!thread || !thread->skip_count || perfd_lane_.open || !PEEK(region->gate))
        return false;
    struct perfd_node *node = PEEK(thread->current);
    const struct skip *top = &thread->skips[thread->skip_count - 1];
    if (top->region != region || top->node != node || top->level + 1 != node->skipped)
        return false;
    thread->skip_count--;
    node->skipped--;
    return true;
}

#endif
