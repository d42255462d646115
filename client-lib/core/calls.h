/* Opens and closes a node for one call, which is timed unless the node's pace says otherwise. */
#ifndef PERFD_CORE_CALLS_H
#define PERFD_CORE_CALLS_H

#include "client-lib/core/client.h"

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define INLINE static inline __attribute__((always_inline))

INLINE void calls_open_in_turn(struct thread *thread, struct perfd_node *node)
{
    const uint64_t state = PEEK(node->state);
    if (state & NODE_UNTIMED) {
        POKE(node->calls, PEEK(node->calls) + 1);
        PUBLISH(node->state, state | NODE_OPEN);
        PUBLISH(thread->current, node);
    } else {
        tree_open(thread, node, client_ticks());
    }
}

/* The rare case, apart so that the hot path needs no stack frame. Returns `node`. */
struct perfd_node *calls_open_next_turn(struct thread *thread, struct perfd_node *node);

INLINE struct perfd_node *calls_open(struct thread *thread, struct perfd_node *node)
{
    if (!LIKELY(PEEK(node->calls) < PEEK(node->turn_at_call)))
        return calls_open_next_turn(thread, node);
    calls_open_in_turn(thread, node);
    return node;
}

/* Whether the current node can be closed with nothing else to see to. */
INLINE bool calls_is_plain(const struct perfd_node *node)
{
    return !node->skipped && node->epoch == PEEK(client.epoch);
}

INLINE void calls_close(struct thread *thread, struct perfd_node *node)
{
    if (PEEK(node->state) & NODE_UNTIMED)
        tree_close_untimed(thread, node);
    else
        tree_close(thread, node, client_ticks());
}

#endif
