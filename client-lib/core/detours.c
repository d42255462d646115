#include "client-lib/core/detours.h"

#include "client-lib/core/client.h"

static bool is_overflow(const struct perfd_node *node)
{
    return node->region == &client.overflow;
}

/* The node that the call was booked on. It is the current one only if it has just been opened, or
 * if the call was folded into an overflow row that is open already. */
static struct perfd_node *book(struct thread *thread, const struct perfd_name *region,
                               const void *site)
{
    struct perfd_node *current = PEEK(thread->current), *node = NULL;
    if (region && region != &client.overflow)
        node = tree_child(thread, region, site,
                          region->kind == WIRE_MPI ? NEED_ESSENTIAL : NEED_ORDINARY);
    if (!node && is_overflow(current)) {
        POKE(current->calls, PEEK(current->calls) + 1);
        return current;
    }
    if (!node)
        node = tree_child(thread, &client.overflow, NULL, NEED_ESSENTIAL);
    if (!node)
        return tree_count_on_spare(thread);
    tree_open(thread, node, client_ticks());
    return node;
}

/* NULL, with the call counted as dropped if it was to be recorded, when it cannot have a node. */
static struct thread *recording_thread(void)
{
    struct thread *thread = threads_self();
    if (PEEK(client.recording_off))
        return NULL;
    if (thread && !thread->is_growing)
        return thread;
    atomic_fetch_add(&client.dropped_events, 1);
    return NULL;
}

void detour_begin(const struct perfd_name *region)
{
    struct thread *thread = recording_thread();
    struct perfd_node *before = this_thread ? PEEK(this_thread->current) : NULL;
    if (thread)
        book(thread, region, NULL);
    if (before && PEEK(this_thread->current) == before)
        before->skipped++;
}

struct perfd_node *detour_enter(const struct perfd_name *region, const void *site)
{
    struct thread *thread = recording_thread();
    if (!thread)
        return NULL;
    struct perfd_node *before = PEEK(thread->current);
    struct perfd_node *node = book(thread, region, site);
    node->skipped += node == before;
    return node;
}

void detour_close_through(struct thread *thread, struct perfd_node *node)
{
    uint64_t now_ticks = client_ticks();
    struct perfd_node *top;
    do {
        top = PEEK(thread->current);
        if (top != node && !top->region->is_parameter)
            perfd_warn("unended",
                       "region \"%.150s\" was not ended before \"%.150s\", which closed it",
                       top->region->text, node->region->text);
        top->skipped = 0;
        tree_close(thread, top, now_ticks);
    } while (top != node);
}

static struct perfd_node *without_parameters(struct perfd_node *node)
{
    while (node->region->is_parameter)
        node = node->parent;
    return node;
}

/* The child that was entered last, to show where the begin may be missing. */
static const char *last_begun(const struct thread *thread)
{
    const struct perfd_node *last = thread->root;
    for (const struct node_block *block = thread->first_block; block; block = PEEK(block->newer))
        for (uint32_t i = 0; i < PEEK(block->count); i++)
            if (block->nodes[i].region->kind == WIRE_REGION &&
                PEEK(block->nodes[i].entered_ticks) >= PEEK(last->entered_ticks))
                last = &block->nodes[i];
    return last == thread->root ? NULL : last->region->text;
}

static void flag_stray_end(const struct thread *thread, const char *text)
{
    const char *key = "stray-end";
    const char *last = warnings_has(key) ? NULL : last_begun(thread);
    if (last)
        perfd_warn(key,
                   "the end of \"%.150s\" was ignored, since it was not open; "
                   "the last region begun was \"%.150s\"",
                   text, last);
    else
        perfd_warn(key, "the end of \"%.150s\" was ignored, since it was not open", text);
}

void detour_end(const struct perfd_name *region, const char *text)
{
    struct thread *thread = threads_self();
    if (!thread)
        return;
    struct perfd_node *node = PEEK(thread->current);
    if (node->skipped) {
        node->skipped--;
        return;
    }
    /* An overflow row stands for whichever region is ended next. */
    node = without_parameters(node);
    if (!is_overflow(node))
        while (node && node->region != region)
            node = node->parent;
    if (node)
        detour_close_through(thread, node);
    else
        flag_stray_end(thread, text);
}

void detour_leave(struct perfd_node *node)
{
    struct thread *thread = this_thread;
    struct perfd_node *open = thread ? PEEK(thread->current) : NULL;
    if (open == node && is_overflow(node) && node->skipped) {
        node->skipped--;
        return;
    }
    while (open && open != node)
        open = open->parent;
    if (open)
        detour_close_through(thread, node);
}
