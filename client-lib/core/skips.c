#include "client-lib/core/skips.h"

#include <stdalign.h>

#include "client-lib/core/client.h"
#include "client-lib/core/judge.h"

#define SKIPS_AT_FIRST 16

static bool grow(struct thread *thread)
{
    const uint32_t capacity = thread->skip_capacity ? 4 * thread->skip_capacity : SKIPS_AT_FIRST;
    struct skip *skips = capacity > SKIPS_MAX ? NULL
                                              : arena_take(&client.arena, capacity * sizeof *skips,
                                                           alignof(struct skip), NEED_ORDINARY);
    if (!skips)
        return false;
    for (uint32_t i = 0; i < thread->skip_count; i++)
        skips[i] = thread->skips[i];
    thread->skips = skips;
    atomic_signal_fence(memory_order_seq_cst);
    thread->skip_capacity = capacity;
    return true;
}

void skips_add(struct thread *thread, const struct perfd_name *region, uint64_t instance)
{
    struct perfd_node *node = PEEK(thread->current);
    uint32_t level = node->skipped++, count = thread->skip_count;
    if (!region || region == &client.overflow || (count == thread->skip_capacity && !grow(thread)))
        return;
    thread->skips[count] = (struct skip){region, node, level, instance};
    thread->skip_count = count + 1;
}

const struct skip *skips_top(const struct thread *thread)
{
    const struct perfd_node *node = PEEK(thread->current);
    const struct skip *top = thread->skip_count ? &thread->skips[thread->skip_count - 1] : NULL;
    return top && top->node == node && top->level + 1 == node->skipped ? top : NULL;
}

void skips_cut(struct thread *thread, uint32_t level)
{
    struct perfd_node *node = PEEK(thread->current);
    for (; thread->skip_count; thread->skip_count--) {
        const struct skip *top = &thread->skips[thread->skip_count - 1];
        if (top->node != node || top->level < level)
            break;
        if (!PEEK(top->region->gate))
            judge_leave(thread, top->region, &top->instance);
    }
    node->skipped = level;
}

void skips_move(struct thread *thread, struct perfd_node *closed)
{
    struct perfd_node *node = PEEK(thread->current);
    for (uint32_t i = 0; closed->skipped && i < thread->skip_count; i++) {
        if (thread->skips[i].node == closed) {
            thread->skips[i].node = node;
            thread->skips[i].level += node->skipped;
        }
    }
    node->skipped += closed->skipped;
    closed->skipped = 0;
}
