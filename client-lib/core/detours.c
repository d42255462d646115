#include "client-lib/core/detours.h"

#include "client-lib/core/calls.h"
#include "client-lib/core/context.h"
#include "client-lib/core/frames.h"
#include "client-lib/core/judge.h"
#include "client-lib/core/skips.h"

/* Open regions that this thread began while there was no memory for its tree. It may get the tree
 * of a thread that has ended before it ends them. */
static FAST_TLS uint32_t begun_without_tree;

static bool is_overflow(const struct perfd_node *node)
{
    return node->region == &client.overflow;
}

/* The node that the call was booked on. It is the current one only if it has just been opened, or
 * if the call was folded into an overflow row that is open already. */
static struct perfd_node *book(struct thread *thread, const struct perfd_name *region,
                               const void *site, const struct judgement *judgement)
{
    struct perfd_node *current = PEEK(thread->current), *node = NULL;
    if (region && region != &client.overflow)
        node = tree_child(thread, region, site,
                          region->kind == WIRE_MPI ? NEED_ESSENTIAL : NEED_ORDINARY);
    if (node) {
        judge_admit(node, judgement);
        return calls_open(thread, node);
    }
    if (is_overflow(current)) {
        POKE(current->calls, PEEK(current->calls) + 1);
        return current;
    }
    node = tree_child(thread, &client.overflow, NULL, NEED_ESSENTIAL);
    if (!node)
        return tree_count_on_spare(thread);
    calls_open_at(thread, node, client_ticks(), 0);
    return node;
}

/* NULL, with the call counted as dropped if it was to be recorded, when it cannot have a node. */
static struct thread *ready_thread(void)
{
    struct thread *thread = threads_self();
    if (thread && !thread->is_growing) {
        if (thread->frames && (!client_is_off() || PEEK(client.policies.current)))
            frames_settle(thread);
        return thread;
    }
    if (!client_is_off())
        atomic_fetch_add(&client.dropped_events, 1);
    return NULL;
}

void detour_begin(const struct perfd_name *region)
{
    struct thread *thread = ready_thread();
    struct judgement judgement = {0};
    if (thread)
        judgement = judge_call(thread, region, NULL);
    struct perfd_node *before = this_thread ? PEEK(this_thread->current) : NULL;
    if (thread && judgement.verdict.is_recorded)
        book(thread, region, NULL, &judgement);
    if (before && PEEK(this_thread->current) == before)
        skips_add(this_thread, region, judgement.instance);
    begun_without_tree += !before;
}

struct perfd_node *detour_enter_judged(struct thread *thread, const struct perfd_name *region,
                                       const void *site, const struct judgement *judgement)
{
    if (!judgement->verdict.is_recorded)
        return judge_follow(thread, region, judgement);
    struct perfd_node *before = PEEK(thread->current);
    struct perfd_node *node = book(thread, region, site, judgement);
    node->skipped += node == before;
    return node;
}

void detour_drop(const struct perfd_name *region)
{
    struct thread *thread = threads_self();
    const struct drop *drop = thread ? drops_prepare(thread, region, region) : NULL;
    if (drop && judge_call(thread, region, NULL).verdict.is_recorded)
        drops_count(thread, drop->slot);
}

struct perfd_node *detour_enter(const struct perfd_name *region, const void *site)
{
    struct thread *thread = ready_thread();
    if (!thread)
        return NULL;
    const struct judgement judgement = judge_call(thread, region, NULL);
    return detour_enter_judged(thread, region, site, &judgement);
}

static void flag_unended(const struct perfd_name *inner, const struct perfd_name *ended)
{
    perfd_warn("unended", "region \"%.150s\" was not ended before \"%.150s\", which closed it",
               inner->text, ended->text);
}

/* Because `ended` ends, close all inside `node` but the outer `level` regions skipped in it. */
static void close_inside(struct thread *thread, const struct perfd_node *node, uint32_t level,
                         const struct perfd_name *ended, uint64_t now_ticks)
{
    for (;;) {
        struct perfd_node *top = PEEK(thread->current);
        const struct skip *skip = skips_top(thread);
        uint32_t kept = top == node ? level : 0;
        if (skip && top->skipped > kept)
            flag_unended(skip->region, ended);
        skips_cut(thread, kept);
        if (top == node)
            return;
        if (top->region->kind == WIRE_FUNCTION)
            frames_closing(thread, top);
        else if (!top->region->is_parameter)
            flag_unended(top->region, ended);
        if (top->region->kind != WIRE_FUNCTION)
            judge_leave_node(thread, top);
        calls_close_at(thread, top, now_ticks, 0);
    }
}

void detour_close_through(struct thread *thread, struct perfd_node *node)
{
    uint64_t now_ticks = client_ticks();
    close_inside(thread, node, 0, node->region, now_ticks);
    judge_leave_node(thread, node);
    calls_close_at(thread, node, now_ticks, 0);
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

/* End the innermost open region of this name, with a node or not. False if there is none. */
static bool end_named(struct thread *thread, const struct perfd_name *region)
{
    uint32_t count = thread->skip_count;
    for (struct perfd_node *node = PEEK(thread->current); node; node = node->parent) {
        for (; count && thread->skips[count - 1].node == node; count--) {
            const struct skip skip = thread->skips[count - 1];
            if (skip.region == region) {
                close_inside(thread, node, skip.level + 1, region, client_ticks());
                skips_cut(thread, skip.level);
                return true;
            }
        }
        if (node->region == region) {
            detour_close_through(thread, node);
            return true;
        }
    }
    return false;
}

static bool end_begun_without_tree(void)
{
    if (!begun_without_tree)
        return false;
    begun_without_tree--;
    return true;
}

static void end(struct thread *thread, const struct perfd_name *region, const char *text)
{
    struct perfd_node *node = PEEK(thread->current), *owner = without_parameters(node);
    const struct skip *skip = skips_top(thread);
    if (node->skipped && (!skip || skip->region == region))
        skips_cut(thread, node->skipped - 1);
    else if (!skip && is_overflow(owner)) /* it stands for whichever region is ended next */
        detour_close_through(thread, owner);
    else if (!end_named(thread, region) && !end_begun_without_tree())
        flag_stray_end(thread, text);
}

/* Functions nest by themselves, so a region may end while one that is younger goes on. */
static void set_functions_aside(struct thread *thread)
{
    const struct perfd_node *node = PEEK(thread->current);
    if (thread->frames && node->region->kind == WIRE_FUNCTION && !node->skipped) {
        frames_settle(thread);
        frames_suspend(thread);
    }
}

static void take_functions_up(struct thread *thread)
{
    if (thread->frames)
        frames_resume(thread);
}

void detour_end(const struct perfd_name *region, const char *text)
{
    struct thread *thread = threads_self();
    if (!thread) {
        end_begun_without_tree();
        return;
    }
    drops_settle();
    set_functions_aside(thread);
    end(thread, region, text);
    take_functions_up(thread);
}

/* The open node that stands for `node`, which may have outlived the function that entered it, or be
 * that of the process that forked this one. */
static struct perfd_node *open_as(const struct thread *thread, const struct perfd_node *node)
{
    struct perfd_node *lifted = NULL;
    for (struct perfd_node *open = PEEK(thread->current); open; open = open->parent) {
        if (open == node)
            return open;
        if (!lifted && open->region == node->region && open->site == node->site)
            lifted = open;
    }
    return thread->has_stand_ins ? lifted : NULL;
}

void detour_leave(struct perfd_node *node)
{
    struct thread *thread = this_thread || !perfd_may_attach() ? this_thread : threads_attach();
    if (!thread)
        return;
    if (context_is_token(node)) {
        judge_leave_token(thread, node);
        return;
    }
    drops_settle();
    set_functions_aside(thread);
    struct perfd_node *open = open_as(thread, node);
    if (open == PEEK(thread->current) && open && is_overflow(open) && open->skipped)
        skips_cut(thread, open->skipped - 1);
    else if (open)
        detour_close_through(thread, open);
    take_functions_up(thread);
}
