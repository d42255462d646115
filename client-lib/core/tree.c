#include "client-lib/core/tree.h"

#include <stdalign.h>

#include "client-lib/core/bystanders.h"
#include "client-lib/core/client.h"

/* Small at first, for programs with thousands of threads. */
#define FIRST_BLOCK_NODES 4
#define BLOCK_NODES_MAX 128
#define FIRST_BUCKET_BITS 4

static void link_block(struct thread *thread, struct node_block *block)
{
    block->older = PEEK(thread->last_block);
    if (block->older)
        PUBLISH(block->older->newer, block);
    else
        thread->first_block = block;
    PUBLISH(thread->last_block, block);
}

static bool add_block(struct thread *thread, uint32_t capacity, enum need need)
{
    _Static_assert(sizeof(struct node_block) <= CACHE_LINE, "a block's header takes one line");
    const size_t bytes = CACHE_LINE + capacity * (sizeof(struct perfd_node) + sizeof(uint64_t));
    char *memory = client_take(bytes, CACHE_LINE, need);
    if (!memory)
        return false;
    struct node_block *block = (void *)memory;
    block->nodes = (void *)(memory + CACHE_LINE);
    block->reported_extremes = (void *)(block->nodes + capacity);
    block->capacity = capacity;
    link_block(thread, block);
    return true;
}

static bool make_room(struct thread *thread, enum need need)
{
    const struct node_block *block = PEEK(thread->last_block);
    bool on_reserve = PEEK(client.arena.only_reserve_left);
    if (block == &thread->spare_block || (on_reserve && need == NEED_ORDINARY))
        return false;
    if (PEEK(block->count) < block->capacity)
        return true;
    uint32_t doubled = block->capacity < BLOCK_NODES_MAX ? 2 * block->capacity : BLOCK_NODES_MAX;
    return add_block(thread, on_reserve ? FIRST_BLOCK_NODES : doubled, need);
}

/* The last block must have room. */
static struct perfd_node *append(struct thread *thread, struct perfd_node *parent,
                                 const struct perfd_name *region, const void *site,
                                 const struct module *module)
{
    struct node_block *block = PEEK(thread->last_block);
    struct perfd_node *node = &block->nodes[PEEK(block->count)];
    node->region = region;
    node->parent = parent;
    node->site = site;
    node->module = module;
    node->index = thread->node_count++;
    POKE(node->min_ticks, UINT64_MAX);
    POKE(node->turn_at_call, UINT64_MAX);
    PUBLISH(block->count, PEEK(block->count) + 1);
    return node;
}

static void insert(struct thread *thread, struct perfd_node *node)
{
    struct perfd_node **bucket = tree_bucket(thread, node->parent, node->region, node->site);
    node->chain = *bucket;
    atomic_signal_fence(memory_order_release);
    *bucket = node;
}

/* Without memory for a larger table the chains only get longer. */
static void grow_buckets(struct thread *thread)
{
    size_t count = (size_t)1 << (64 - thread->bucket_shift);
    if (2 * (size_t)thread->node_count <= count)
        return;
    struct perfd_node **buckets =
        arena_take(&client.arena, 4 * count * sizeof(void *), alignof(void *), NEED_ORDINARY);
    if (!buckets)
        return;
    thread->buckets = buckets;
    atomic_signal_fence(memory_order_release);
    thread->bucket_shift -= 2;
    for (struct node_block *block = thread->first_block; block; block = PEEK(block->newer))
        for (uint32_t i = 0; i < PEEK(block->count); i++)
            insert(thread, &block->nodes[i]);
}

struct thread *tree_create(void)
{
    size_t buckets_size = sizeof(void *) << FIRST_BUCKET_BITS;
    struct thread *thread = client_take(sizeof *thread + buckets_size, CACHE_LINE, NEED_ESSENTIAL);
    if (!thread || !add_block(thread, FIRST_BLOCK_NODES, NEED_ESSENTIAL))
        return NULL;
    thread->buckets = (void *)(thread + 1);
    thread->bucket_shift = 64 - FIRST_BUCKET_BITS;
    POKE(thread->drop_counts, &thread->first_drop_count);
    thread->epoch = &client.epoch;
    thread->switches = &client.switches;
    thread->stream.thread = thread;
    thread->root = append(thread, NULL, &client.root, NULL, NULL);
    for (size_t i = 0; i < RECENT_NODES; i++)
        thread->recent[i] = thread->root;
    return thread;
}

static struct perfd_node *find(const struct thread *thread, const struct perfd_name *region,
                               const void *site, const struct module *module)
{
    const struct perfd_node *parent = PEEK(thread->current);
    struct perfd_node *node = *tree_bucket(thread, parent, region, site);
    while (node && (node->region != region || node->parent != parent || node->site != site ||
                    node->module != module))
        node = node->chain;
    return node;
}

struct perfd_node *tree_child(struct thread *thread, const struct perfd_name *region,
                              const void *site, enum need need)
{
    if (thread->is_growing)
        return NULL;
    const uint32_t epoch = ACQUIRE(client.epoch) | EPOCH_ASK;
    struct perfd_node *node = tree_known_child(thread, region, site, epoch, EPOCH_ASK);
    if (node)
        return node;
    if (region->kind == WIRE_MPI)
        bystanders_leave();
    const struct module *module = site ? modules_find(site) : NULL;
    thread->is_growing = true;
    atomic_signal_fence(memory_order_seq_cst);

    node = find(thread, region, site, module);
    if (!node && make_room(thread, need)) {
        node = append(thread, PEEK(thread->current), region, site, module);
        insert(thread, node);
        grow_buckets(thread);
    }
    if (node)
        node->epoch = epoch;

    atomic_signal_fence(memory_order_seq_cst);
    thread->is_growing = false;
    return node;
}

struct node_notes *tree_notes(struct perfd_node *node, enum need need)
{
    struct node_notes *notes = ACQUIRE(node->notes), *first = NULL;
    if (notes || (need == NEED_ORDINARY && PEEK(client.arena.only_reserve_left)))
        return notes;
    notes = client_take(sizeof *notes, alignof(struct node_notes), need);
    return atomic_compare_exchange_strong(&node->notes, &first, notes) ? notes : first;
}

/* Without memory for their own, nodes share notes, which still mark their times as estimates. */
void tree_count_timeless(struct perfd_node *node)
{
    struct node_notes *notes = tree_notes(node, NEED_ESSENTIAL);
    if (!notes)
        PUBLISH(node->notes, notes = &client.timeless_notes);
    atomic_fetch_add_explicit(&notes->timeless_calls, 1, memory_order_relaxed);
    POKE(node->calls, PEEK(node->calls) + 1);
}

struct perfd_node *tree_count_on_spare(struct thread *thread)
{
    struct perfd_node *spare = &thread->spare;
    if (!spare->region) {
        thread->spare_block.nodes = spare;
        thread->spare_block.capacity = 1;
        link_block(thread, &thread->spare_block);
        append(thread, thread->root, &client.overflow, NULL, NULL);
    }
    tree_count_timeless(spare);
    return spare;
}
