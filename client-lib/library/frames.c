#include "client-lib/library/frames.h"

#include <stdatomic.h>

/* Deeper calls are recorded too. But if one does not return, it ends with a call further out. */
#define TRACKED_MAX 48

/* These are copies: a program that switches stacks may free one with calls still open on it. */
static FAST_TLS struct tracked {
    uintptr_t address;
    struct perfd_node *node;
    const struct perfd_wrapper *wrapper;
    const void *target;
} tracked[TRACKED_MAX];

static FAST_TLS unsigned depth;

void frames_push(struct frame *frame, const struct perfd_wrapper *wrapper, const void *target)
{
    frame->depth = depth++;
    atomic_signal_fence(memory_order_seq_cst);
    if (frame->depth < TRACKED_MAX)
        tracked[frame->depth] = (struct tracked){(uintptr_t)frame, NULL, wrapper, target};
}

void frames_record(struct frame *frame, const struct perfd_name *region, const void *site)
{
    frame->node = perfd_enter(region, site);
    if (frame->depth < TRACKED_MAX)
        tracked[frame->depth].node = frame->node;
}

/* It has no site: finding a site's module is not safe in a signal handler. */
void perfd_library_enter(struct frame *frame, const struct perfd_name *region)
{
    frames_push(frame, NULL, NULL);
    frames_record(frame, region, NULL);
}

void perfd_library_leave(const struct frame *frame)
{
    const bool has_ended =
        frame->depth >= depth ||
        (frame->depth < TRACKED_MAX && tracked[frame->depth].address != (uintptr_t)frame);
    if (has_ended)
        return;
    perfd_leave(frame->node);
    depth = frame->depth;
}

bool frames_inside(const struct perfd_wrapper *wrapper)
{
    for (unsigned i = 0; i < depth && i < TRACKED_MAX; i++)
        if (tracked[i].wrapper == wrapper)
            return true;
    return false;
}

const void *frames_innermost_target(void)
{
    return depth - 1 < TRACKED_MAX ? tracked[depth - 1].target : NULL;
}

static void end_tracked(unsigned index)
{
    perfd_leave(tracked[index].node);
    depth = index;
}

void frames_unwind_one(void)
{
    if (depth > TRACKED_MAX) {
        depth--;
        return;
    }
    for (bool found = false; depth > 0 && !found;) {
        found = tracked[depth - 1].wrapper;
        end_tracked(depth - 1);
    }
}

/* A signal handler's own stack may lie above the one that it jumps back to. */
static bool is_skipped(uintptr_t address, uintptr_t from, uintptr_t to)
{
    return address < to || (from > to && address > from);
}

void frames_unwind_to(uintptr_t stack_pointer)
{
    const uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    for (unsigned count = depth < TRACKED_MAX ? depth : TRACKED_MAX;
         count > 0 && is_skipped(tracked[count - 1].address, here, stack_pointer); count--)
        end_tracked(count - 1);
}
