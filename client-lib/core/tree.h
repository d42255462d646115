/* A thread's call tree. Only that thread writes it; the reporter reads it while it changes.
 *
 * Every call path has a node of its own, so the open stack is the chain of parents from `current`,
 * and a node holds its own entry time. Nodes never move, and a child is younger than its parent. */
#ifndef PERFD_CORE_TREE_H
#define PERFD_CORE_TREE_H

#include <sys/types.h>

#include "client-lib/core/adapter.h"
#include "client-lib/core/names.h"
#include "client-lib/core/pace.h"
#include "client-lib/core/stream.h"

#define HASH_MULTIPLIER UINT64_C(0x9e3779b97f4a7c15)
#define CACHE_LINE 64

/* For fields with one writer: plain moves on x86-64, but with the order that the reader needs. */
#define PEEK(field) atomic_load_explicit(&(field), memory_order_relaxed)
#define POKE(field, value) atomic_store_explicit(&(field), value, memory_order_relaxed)
#define ACQUIRE(field) atomic_load_explicit(&(field), memory_order_acquire)
#define PUBLISH(field, value) atomic_store_explicit(&(field), value, memory_order_release)

/* The parts of a node's state. */
#define NODE_OPEN UINT64_C(1)
#define NODE_UNTIMED UINT64_C(2) /* its calls are only counted for now */
#define NODE_TICK UINT64_C(4)

/* Added to an epoch: the path is known, but each of its calls must be judged. */
#define EPOCH_ASK 1u

/* The low bits of client.switches. The rest is the serial number of the policy in force. */
enum {
    OFF_BY_PROGRAM = 1,
    OFF_BY_FILTER = 2,
    SWITCHES_OFF = OFF_BY_PROGRAM | OFF_BY_FILTER,
    SWITCHES_SERIAL_UNIT = 4,
};

struct count;
struct followed;
struct frames;
struct ledger;
struct meter;
struct module;
struct policy;
struct recent_names;
struct ruling;
struct skip;
struct spots;

/* One metric column of a node. */
struct cell {
    struct cell *next;
    const struct perfd_name *metric;
    _Atomic double amount;
    struct count *count; /* see counters.h; NULL unless it is a counter's */
};

/* What few nodes need. */
struct node_notes {
    _Atomic uint64_t timeless_calls; /* those that nothing could time, not even by a guess */
    uint64_t instance;               /* of the open call, if the filter asks; else 0 */
    /* Its calls after the first `calls_before` are hits of this ruling, of the policy `serial`. */
    struct ruling *ruling;
    uint64_t calls_before;
    _Atomic uint32_t serial;
    uintptr_t poll_depth; /* see polls.h */
    struct pace pace;
};

/* A call that is only counted touches only the first cache line. */
struct perfd_node {
    _Alignas(CACHE_LINE) const struct perfd_name *region;
    struct perfd_node *parent;
    const void *site;
    struct perfd_node *chain; /* in the thread's hash table */
    /* The ticks of the ended calls and two flags. It changes at each entry and exit, so it is also
     * the sequence number that guards `entered_ticks`. */
    _Atomic uint64_t state;
    _Atomic uint64_t calls;
    _Atomic uint64_t turn_at_call; /* see pace.h; the reporter may set it to 0 */
    uint32_t skipped; /* regions begun in it that got no node, and whose ends are to come */
    uint32_t epoch;   /* in which `module` holds `site`, and the filter has admitted it */

    _Atomic uint64_t entered_ticks;
    _Atomic uint64_t min_ticks;
    _Atomic uint64_t max_ticks;
    struct node_notes *_Atomic notes;
    struct cell *_Atomic cells;
    const struct module *module;
    uint64_t reported_digest; /* the reporter's, as is the next */
    uint32_t round_calls;
    uint32_t index;
};

struct node_block {
    struct node_block *older;
    struct node_block *_Atomic newer;
    struct perfd_node *nodes;
    uint64_t *reported_extremes; /* a digest for each node, or NULL; the reporter's */
    uint32_t capacity;
    _Atomic uint32_t count;
};

#define RECENT_NODES 64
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

/* The answer of judge.h about one call. */
struct judgement {
    struct perfd_verdict verdict;
    bool is_dropped; /* by a rule, rather than because recording is off */
    bool is_watched;
    uint32_t epoch;
    uint32_t serial;
    uint32_t slot; /* see drops.h */
    uint64_t instance;
    struct ruling *hit_ruling; /* only to be stored */
};

/* See context.h. */
struct thread_context {
    struct policy *_Atomic policy;
    bool is_busy;
    struct followed *followed; /* the innermost */
    struct followed *outermost;
    /* A worker's: what is around its node `joined_at` is known to the thread that it works for. */
    const struct perfd_node *joined_at;
    struct perfd_surroundings joined;
    const struct ruling **steps; /* a ring */
    uint64_t step_count;
    const struct perfd_name *pending_region; /* between perfd_judge and perfd_enter_judged */
    struct judgement pending;
};

struct thread {
    struct perfd_node *_Atomic current;       /* NULL once the thread has ended */
    struct perfd_node **buckets;              /* nodes by parent, region and site */
    struct frames *frames;                    /* NULL until an instrumented function is entered */
    const _Atomic uint32_t *epoch, *switches; /* the client's, for polls.h */
    unsigned bucket_shift;
    uint32_t node_count;
    bool is_growing;    /* set against a signal handler that marks regions */
    bool has_stand_ins; /* a call may be open on another node than the one that it was entered on */
    uint64_t *_Atomic drop_counts;
    _Atomic uint32_t drop_slots;
    uint32_t skip_count;
    uint32_t skip_capacity;
    struct skip *skips;
    struct perfd_node *root;
    struct node_block *first_block;
    struct node_block *_Atomic last_block;
    struct peer_table *_Atomic peers;
    struct wait_board *_Atomic board;
    struct spots *spots;         /* its samples, or NULL */
    struct meter *_Atomic meter; /* see counters.h; or NULL */
    struct thread *_Atomic next;
    struct thread *next_idle;
    _Atomic pid_t tid;
    const struct perfd_name *_Atomic name;
    struct perfd_dismissal dismissal;
    struct perfd_node *recent[RECENT_NODES];   /* see tree_recent; never NULL */
    struct recent_names *_Atomic recent_names; /* or NULL */
    struct stream stream;
    struct thread_context context;
    uint64_t first_drop_count;
    _Atomic uint64_t mpi_watch; /* see lines.h */
    uint32_t open_mpi_calls;
    _Atomic bool wants_ledger, has_ledger; /* so that it can thin its polls by itself */
    struct ledger *ledger;                 /* the reporter's, as are the next two */
    uint32_t reported_nodes;
    uint32_t reported_board; /* its sequence */
    bool reported_stack;
    /* The overflow row of last resort, for when not even the reserve has room for one. */
    struct node_block spare_block;
    struct perfd_node spare;
};

/* The calling thread's, or NULL. It lies beside what else the hot path reads of the thread. */
#define this_thread ((struct thread *)perfd_lane_.thread)

/* A tree with only its root, not yet entered. NULL when there is no memory. */
struct thread *tree_create(void);

/* Find or add the child of the current node. NULL when there is no memory for it. */
struct perfd_node *tree_child(struct thread *thread, const struct perfd_name *region,
                              const void *site, enum need need);

/* Found or made, by the thread or the reporter. NULL when there is no memory. */
struct node_notes *tree_notes(struct perfd_node *node, enum need need);

/* By the thread or the reporter. */
static inline void tree_add_cell(struct perfd_node *node, struct cell *cell)
{
    cell->next = PEEK(node->cells);
    while (!atomic_compare_exchange_weak(&node->cells, &cell->next, cell))
        continue;
}

/* Book one call with no time. */
void tree_count_timeless(struct perfd_node *node);

/* Book one call, with no time, on the spare row, and return that. */
struct perfd_node *tree_count_on_spare(struct thread *thread);

/* Goes through a thread's nodes, oldest first. Any thread may. */
struct tree_walk {
    const struct node_block *block;
    uint32_t next;
};

static inline struct tree_walk tree_walk(const struct thread *thread)
{
    return (struct tree_walk){thread->first_block, 0};
}

/* NULL after the last. */
static inline struct perfd_node *tree_next(struct tree_walk *walk)
{
    while (walk->block) {
        const struct node_block *newer = ACQUIRE(walk->block->newer); /* then the count is final */
        if (walk->next < ACQUIRE(walk->block->count))
            return &walk->block->nodes[walk->next++];
        *walk = (struct tree_walk){newer, 0};
    }
    return NULL;
}

static inline struct perfd_node **tree_bucket(const struct thread *thread,
                                              const struct perfd_node *parent,
                                              const struct perfd_name *region, const void *site)
{
    uint64_t key = (uintptr_t)parent + 3 * (uintptr_t)region + (uintptr_t)site;
    return &thread->buckets[key * HASH_MULTIPLIER >> thread->bucket_shift];
}

/* Where the node is that the region was last entered on from this site. Unlike its bucket, that can
 * be read before the current node is known, so the processor need not wait for the last exit. */
static inline struct perfd_node **tree_recent(struct thread *thread,
                                              const struct perfd_name *region, const void *site)
{
    return &thread->recent[((uintptr_t)region / 8 + (uintptr_t)site) % RECENT_NODES];
}

static inline bool tree_is_child(const struct perfd_node *node, const struct perfd_node *parent,
                                 const struct perfd_name *region, const void *site)
{
    return LIKELY(node->region == region) && LIKELY(node->parent == parent) &&
           LIKELY(node->site == site);
}

/* The child of the current node whose epoch, with the bits of `ignored` set, is `epoch`. */
static inline struct perfd_node *tree_known_child(const struct thread *thread,
                                                  const struct perfd_name *region, const void *site,
                                                  uint32_t epoch, uint32_t ignored)
{
    const struct perfd_node *parent = PEEK(thread->current);
    struct perfd_node *node = *tree_bucket(thread, parent, region, site);
    while (node &&
           __builtin_expect(
               !tree_is_child(node, parent, region, site) || (node->epoch | ignored) != epoch, 0))
        node = node->chain;
    return node;
}

/* These five change only the tree; calls.h has what to call. `calls` and `state` are the node's, as
 * the caller has read them. */
static inline void tree_count_and_open(struct thread *thread, struct perfd_node *node,
                                       uint64_t calls, uint64_t state)
{
    POKE(node->calls, calls + 1);
    PUBLISH(node->state, state | NODE_OPEN);
    PUBLISH(thread->current, node);
}

static inline void tree_open(struct thread *thread, struct perfd_node *node, uint64_t now_ticks)
{
    PUBLISH(node->entered_ticks, now_ticks);
    tree_count_and_open(thread, node, PEEK(node->calls), PEEK(node->state));
}

static inline void tree_close_untimed(struct thread *thread, struct perfd_node *node,
                                      uint64_t state)
{
    PUBLISH(node->state, state & ~NODE_OPEN);
    PUBLISH(thread->current, node->parent);
}

static inline __attribute__((always_inline)) void
tree_close_timed(struct thread *thread, struct perfd_node *node, uint64_t now_ticks)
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
    PUBLISH(node->state, (PEEK(node->state) & ~NODE_OPEN) + NODE_TICK * ticks);
    PUBLISH(thread->current, node->parent);
}

static inline void tree_close(struct thread *thread, struct perfd_node *node, uint64_t now_ticks)
{
    const uint64_t state = PEEK(node->state);
    if (state & NODE_UNTIMED)
        tree_close_untimed(thread, node, state);
    else
        tree_close_timed(thread, node, now_ticks);
}

#endif
