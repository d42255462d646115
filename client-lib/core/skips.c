#include "client-lib/core/skips.h"

#include <stdalign.h>

#include "client-lib/core/client.h"

void skips_add(struct thread *thread, const struct perfd_name *region)
{
    struct perfd_node *node = PEEK(thread->current);
    uint32_t level = node->skipped++, count = thread->skip_count;
    if (!region || region == &client.overflow || count == SKIPS_MAX)
        return;
    if (!thread->skips)
        thread->skips = arena_take(&client.arena, SKIPS_MAX * sizeof(struct skip),
                                   alignof(struct skip), NEED_ORDINARY);
    if (thread->skips) {
        thread->skips[count] = (struct skip){region, node, level};
        thread->skip_count = count + 1;
    }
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
    uint32_t count = thread->skip_count;
    while (count && thread->skips[count - 1].node == node &&
           thread->skips[count - 1].level >= level)
        count--;
    thread->skip_count = count;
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
