/* What a thread's next call is judged by: the calls that enclose it, recorded or not, and the
 * steps before it. Enclosing calls are the open nodes, the skipped regions (skips.h) and the
 * followed calls, which are those others that the filter drops but watches. */
#ifndef PERFD_CORE_CONTEXT_H
#define PERFD_CORE_CONTEXT_H

#include "client-lib/core/rulings.h"

#define FOLLOWED_INDEX UINT32_MAX

struct followed {
    struct perfd_node token; /* what its caller holds; its index is FOLLOWED_INDEX */
    struct followed *outer;
    struct followed *inner;         /* in the thread's supply */
    const struct perfd_node *place; /* the current node at its entry */
    uint32_t skip_count;            /* the thread's, then */
    uint32_t serial;                /* of the policy */
    uint64_t instance;
};

/* The policy in force, taken up by the thread if it is new; it may be NULL. Call context_end with
 * the flag when done with it. */
struct policy *context_begin(struct thread *thread, bool *was_busy);

static inline void context_end(struct thread *thread, bool was_busy)
{
    atomic_signal_fence(memory_order_seq_cst);
    thread->context.is_busy = was_busy;
}

/* Whether the rule's `region` and `sequence` clauses hold now. */
bool context_fits(struct thread *thread, struct policy *policy, const struct filter_rule *rule);

void context_add_step(struct thread *thread, const struct policy *policy,
                      const struct ruling *ruling);

/* The token of a call that begins now; NULL when there is no memory. */
struct perfd_node *context_follow(struct thread *thread, const struct perfd_name *region,
                                  uint32_t serial, uint64_t instance);

/* The thread ends. */
void context_forget(struct thread *thread);

/* A named region encloses under any filter; other calls only under the one that followed them. */
static inline bool context_holds_under(const struct followed *followed, uint32_t serial)
{
    return followed->serial == serial || followed->token.region->kind == WIRE_REGION;
}

static inline bool context_is_token(const struct perfd_node *node)
{
    return node->index == FOLLOWED_INDEX;
}

#endif
