/* The callers of the MPI calls that are in no region, unwound once for each call site and depth of
 * the stack. They travel as samples that stand for no time, so only while sampling is on. */
#ifndef PERFD_CORE_BACKTRACES_H
#define PERFD_CORE_BACKTRACES_H

#include "client-lib/core/tree.h"

#define BACKTRACES_BITS 12

extern __attribute__((visibility("hidden"))) _Atomic uint64_t backtraces_known[];

/* Never 0. `depth` is any address in the caller's frame. */
static inline uint64_t backtraces_key(const struct perfd_node *node, uintptr_t depth)
{
    return (((uintptr_t)node ^ depth << 20) | 1) * HASH_MULTIPLIER;
}

/* For the hot path; it may say no of one that backtraces_note knows. */
static inline bool backtraces_know(const struct perfd_node *node, uintptr_t depth)
{
    const uint64_t key = backtraces_key(node, depth);
    return PEEK(backtraces_known[key >> (64 - BACKTRACES_BITS)]) == key;
}

/* Call it with the MPI call that this thread has just entered. */
void backtraces_note(const struct perfd_node *node, uintptr_t depth);

void backtraces_after_fork(void);

#endif
