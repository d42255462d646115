/* A thread's call tree. Only that thread writes it; the reporter reads it while it changes.
 *
 * Every call path has a node of its own, so the open stack is the chain of parents from `current`,
 * and a node holds its own entry time. Nodes never move, and a child is younger than its parent. */
#ifndef PERFD_CORE_TREE_H
#define PERFD_CORE_TREE_H

#include <sys/types.h>

#include "client-lib/core/adapter.h"
#include "client-lib/core/names.h"

#define HASH_MULTIPLIER UINT64_C(0x9e3779b97f4a7c15)
#define CACHE_LINE 64

/* For fields with one writer: plain moves on x86-64, but with the order that the reader needs. */
#define PEEK(field) atomic_load_explicit(&(field), memory_order_relaxed)
#define POKE(field, value) atomic_store_explicit(&(field), value, memory_order_relaxed)
#define ACQUIRE(field) atomic_load_explicit(&(field), memory_order_acquire)
#define PUBLISH(field, value) atomic_store_explicit(&(field), value, memory_order_release)

#define NODE_OPEN UINT64_C(1)

struct frames;
struct module;
struct skip;
struct spots;

/* One metric column of a node. */
struct cell {
    struct cell *next;
    const struct perfd_name *metric;
    _Atomic double amount;
};

struct perfd_node {
    _Alignas(CACHE_LINE) const struct perfd_name *region;
    struct perfd_node *parent;
    const void *site;
    struct perfd_node *chain; /* in the thread's hash table */
    /* Twice the ticks of the ended calls, plus NODE_OPEN. It changes at each entry and exit, so it
     * is also the sequence number that guards `entered_ticks`. */
    _Atomic uint64_t state;
    _Atomic uint64_t entered_ticks;
    _Atomic uint64_t calls;
    uint32_t skipped;      /* regions begun in it that got no node, and whose ends are to come */
    uint32_t module_epoch; /* when `module` was last seen to hold `site` */

    _Atomic uint64_t min_ticks;
    _Atomic uint64_t max_ticks;
    _Atomic uint64_t untimed_calls;
    struct cell *_Atomic cells;
    const struct module *module;
    uint64_t reported_digest; /* the reporter's */
    uint32_t index;
};

struct node_block {
    struct node_block *older;
    struct node_block *_Atomic newer;
    struct perfd_node *nodes;
    uint32_t capacity;
    _Atomic uint32_t count;
};

#define PEERS_PER_BLOCK 64

struct peer {
    _Atomic uint64_t messages;
    _Atomic uint64_t bytes;
    uint64_t reported_messages; /* the reporter's */
};

/* Indexed by world rank, in blocks that are made when first used. */
struct peer_table {
    uint32_t block_count;
    struct peer *_Atomic blocks[];
};

/* What one call waits for. `sequence` is odd while it is being written. */
struct wait_board {
    _Atomic uint32_t sequence;
    uint32_t count;
    uint32_t total;
    const struct perfd_node *node;
    uint64_t call; /* the node's `calls` at the time */
    struct perfd_wait waits[PERFD_WAITS_MAX];
};

/* Once a thread is dismissed, whichever comes first of it and the reporter closes its nodes. */
struct perfd_dismissal {
    _Atomic uint64_t state;
    struct perfd_node *rest;
};

struct thread {
    struct perfd_node *_Atomic current; /* NULL once the thread has ended */
    struct perfd_node **buckets;        /* nodes by parent, region and site */
    struct frames *frames;              /* NULL until an instrumented function is entered */
    unsigned bucket_shift;
    uint32_t node_count;
    bool is_growing; /* set against a signal handler that marks regions */
    uint32_t skip_count;
    struct skip *skips;
    struct perfd_node *root;
    struct node_block *first_block;
    struct node_block *_Atomic last_block;
    struct peer_table *_Atomic peers;
    struct wait_board *_Atomic board;
    struct spots *spots; /* its samples, or NULL */
    struct thread *_Atomic next;
    struct thread *next_idle;
    _Atomic pid_t tid;
    const struct perfd_name *_Atomic name;
    struct perfd_dismissal dismissal;
    uint32_t reported_nodes; /* the reporter's, as is the next */
    bool reported_stack;
    /* The overflow row of last resort, for when not even the reserve has room for one. */
    struct node_block spare_block;
    struct perfd_node spare;
};

/* A tree with only its root, not yet entered. NULL when there is no memory. */
struct thread *tree_create(void);

/* Find or add the child of the current node. NULL when there is no memory for it. */
struct perfd_node *tree_child(struct thread *thread, const struct perfd_name *region,
                              const void *site, enum need need);

/* Book one call, with no time, on the spare row, and return that. */
struct perfd_node *tree_count_on_spare(struct thread *thread);

static inline struct perfd_node **tree_bucket(const struct thread *thread,
                                              const struct perfd_node *parent,
                                              const struct perfd_name *region, const void *site)
{
    uint64_t key = (uintptr_t)parent + 3 * (uintptr_t)region + (uintptr_t)site;
    return &thread->buckets[key * HASH_MULTIPLIER >> thread->bucket_shift];
}

static inline void tree_open(struct thread *thread, struct perfd_node *node, uint64_t now_ticks)
{
    PUBLISH(node->entered_ticks, now_ticks);
    POKE(node->calls, PEEK(node->calls) + 1);
    PUBLISH(node->state, PEEK(node->state) | NODE_OPEN);
    PUBLISH(thread->current, node);
}

static inline void tree_close(struct thread *thread, struct perfd_node *node, uint64_t now_ticks)
{
    uint64_t ticks = now_ticks - PEEK(node->entered_ticks);
    if (__builtin_expect(ticks < PEEK(node->min_ticks), 0) ||
        __builtin_expect(ticks > PEEK(node->max_ticks), 0)) {
        if ((int64_t)ticks < 0) /* the thread moved to a core whose counter lags */
            ticks = 0;
        if (ticks < PEEK(node->min_ticks))
            POKE(node->min_ticks, ticks);
        if (ticks > PEEK(node->max_ticks))
            POKE(node->max_ticks, ticks);
    }
    PUBLISH(node->state, (PEEK(node->state) & ~NODE_OPEN) + 2 * ticks);
    PUBLISH(thread->current, node->parent);
}

#endif
