/* Building a node's array of calls, one for each path. */
#ifndef PERFD_ANOMALY_CALL_LIST_H
#define PERFD_ANOMALY_CALL_LIST_H

#include "lib/anomaly/graph.h"
#include "lib/base/compare.h"

/* Makes `*place`, which may be left from an earlier array, the index of the call of `path`. If the
 * first `*count` have none it adds one, for which there must be room, and returns true. */
static inline bool call_list_place(struct graph_call *calls, uint32_t *count, uint32_t *place,
                                   const struct path *path)
{
    if (*place < *count && calls[*place].path == path)
        return false;
    *place = (*count)++;
    calls[*place] = (struct graph_call){.path = path};
    return true;
}

static inline int call_list_order(const void *left, const void *right)
{
    const struct graph_call *a = left, *b = right;
    return COMPARE(a->path->id, b->path->id);
}

#endif
