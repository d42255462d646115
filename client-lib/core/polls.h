/* The calls of a polling loop that are only counted, opened and closed inside the adapter. A poll
 * takes little longer than two calls into the core would. */
#ifndef PERFD_CORE_POLLS_H
#define PERFD_CORE_POLLS_H

#include "client-lib/core/tree.h"

#define POLL_LAP_CALLS 2048

/* A program may poll for less than one of the reporter's rounds, and a timed poll costs as much as
 * ten others. So the thread itself thins a poll that has been too busy since its last lap. */
__attribute__((visibility("default"))) void perfd_poll_lap(struct perfd_node *node);

/* For the open call of a poll that has gone the usual way. */
INLINE void polls_watch(struct perfd_node *node)
{
    if (node && !LIKELY(PEEK(node->calls) % POLL_LAP_CALLS))
        perfd_poll_lap(node);
}

/* A call from a new depth of the stack may have new callers (backtraces.h), so it goes the usual
 * way. The next one from there need not, if `may_settle`. */
INLINE bool polls_are_at(const struct perfd_node *node, uintptr_t depth, const bool *may_settle)
{
    struct node_notes *notes = PEEK(node->notes);
    if (LIKELY(notes->poll_depth == depth))
        return true;
    notes->poll_depth = *may_settle ? depth : 0;
    return false;
}

/* perfd_enter_mpi for a call that it would only count; else NULL, with nothing done. `depth` is any
 * address in the caller's frame. */
INLINE struct perfd_node *polls_enter(const struct perfd_name *region, const void *site,
                                      uintptr_t depth, const bool *may_settle)
{
    struct thread *thread = this_thread;
    if (!LIKELY(thread) || !LIKELY(!perfd_lane_.open))
        return NULL;
    struct perfd_node *node = *tree_recent(thread, region, site);
    const uint64_t calls = PEEK(node->calls), state = PEEK(node->state);
    if (!LIKELY(state & NODE_UNTIMED) || !LIKELY(calls < PEEK(node->turn_at_call)) ||
        !tree_is_child(node, PEEK(thread->current), region, site) ||
        !LIKELY(node->epoch == PEEK(*thread->epoch)) ||
        !LIKELY(!(PEEK(*thread->switches) & SWITCHES_OFF)) ||
        !polls_are_at(node, depth, may_settle))
        return NULL;
    tree_count_and_open(thread, node, calls, state);
    return node;
}

INLINE void polls_leave(struct perfd_node *node)
{
    struct thread *thread = this_thread;
    const uint64_t state = PEEK(node->state);
    if (LIKELY(thread) && LIKELY(!perfd_lane_.open) && LIKELY(PEEK(thread->current) == node) &&
        LIKELY(!node->skipped) && LIKELY(node->epoch == PEEK(*thread->epoch)) &&
        LIKELY(state & NODE_UNTIMED))
        tree_close_untimed(thread, node, state);
    else
        perfd_leave(node);
}

#endif
