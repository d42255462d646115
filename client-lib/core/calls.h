/* Opens and closes a node for one call, which is timed unless the node's pace says otherwise. */
#ifndef PERFD_CORE_CALLS_H
#define PERFD_CORE_CALLS_H

#include "client-lib/core/client.h"

/* The rare cases are tail calls, so that the hot path needs no stack frame. Those that open a node
 * return it. */
struct perfd_node *calls_open_next_turn(struct thread *thread, struct perfd_node *node);
struct perfd_node *calls_open_observed(struct thread *thread, struct perfd_node *node);
void calls_close_observed(struct thread *thread, struct perfd_node *node);

/* Off the hot path, at a given time. `flags` are those of enum trace_step_flag. */
void calls_open_at(struct thread *thread, struct perfd_node *node, uint64_t ticks, unsigned flags);
void calls_close_at(struct thread *thread, struct perfd_node *node, uint64_t ticks, unsigned flags);

/* Tell the observers that `node` has just been opened or closed. The reporter does so for a thread
 * that has been dismissed. */
void calls_tell(struct thread *thread, struct perfd_node *node, bool is_entry, uint64_t ticks,
                unsigned flags);

/* While any observer is on, every call is timed. For the reporter, or before the first event. */
void calls_observe(enum observer observer, bool is_on);

/* The straight way is the untimed call's, since a jump is lost in the time of a clock read. */
#define IS_UNTIMED(state) LIKELY((state)&NODE_UNTIMED)

INLINE struct perfd_node *calls_open(struct thread *thread, struct perfd_node *node)
{
    const uint64_t calls = PEEK(node->calls), state = PEEK(node->state);
    if (!LIKELY(calls < PEEK(node->turn_at_call)))
        return calls_open_next_turn(thread, node);
    if (!IS_UNTIMED(state)) {
        if (!LIKELY(!PEEK(client.observers)))
            return calls_open_observed(thread, node);
        PUBLISH(node->entered_ticks, clock_ticks(true));
    }
    tree_count_and_open(thread, node, calls, state);
    return node;
}

/* Whether the current node can be closed with nothing else to see to. */
INLINE bool calls_is_plain(const struct perfd_node *node)
{
    return LIKELY(!node->skipped) && LIKELY(node->epoch == PEEK(client.epoch));
}

INLINE void calls_close(struct thread *thread, struct perfd_node *node)
{
    const uint64_t state = PEEK(node->state);
    if (IS_UNTIMED(state))
        tree_close_untimed(thread, node, state);
    else if (LIKELY(!PEEK(client.observers)))
        tree_close_timed(thread, node, clock_ticks(true));
    else
        calls_close_observed(thread, node);
}

#endif
