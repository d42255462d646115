/* Entering and leaving instrumented functions: the hot path. It takes no lock, makes no system call
 * and allocates nothing; all that is not the usual case is in function_detours.c. */
#include "client-lib/core/calls.h"
#include "client-lib/core/function_detours.h"

INLINE struct frames *ready_frames(const struct thread *thread)
{
    struct frames *frames = LIKELY(thread) ? thread->frames : NULL;
    return LIKELY(frames && frames->state == FRAMES_READY) ? frames : NULL;
}

INLINE bool try_enter(const struct call *call)
{
    struct thread *thread = this_thread;
    struct frames *frames = ready_frames(thread);
    if (!LIKELY(frames))
        return false;
    const struct edge *edge = frames_edge(frames, PEEK(thread->current), call);
    struct frame *frame = frames->unused;
    if (!LIKELY(edge && frame && edge->epoch == PEEK(client.epoch) &&
                (intptr_t)(frames->top->call.sp - call->sp) >= edge->min_drop))
        return false;
    struct perfd_node *node = edge->node;
    if (LIKELY(node && !client_is_off())) {
        frames_push(frames, frame, call, edge->shape, node);
        calls_open(thread, node);
        return true;
    }
    if (!edge->is_hidden && !client_is_off())
        return false;
    drops_count(thread, edge->slot);
    frames_push(frames, frame, call, edge->shape, NULL);
    return true;
}

void perfd_function_enter(const void *function, const void *call_site, const void *hook_site,
                          uintptr_t sp, perfd_function_namer *name)
{
    if (!LIKELY(try_enter(&(struct call){function, call_site, hook_site, sp})))
        detour_function_enter(function, call_site, hook_site, sp, name);
}

INLINE bool try_exit(const struct call *call)
{
    struct thread *thread = this_thread;
    struct frames *frames = ready_frames(thread);
    if (!LIKELY(frames))
        return false;
    struct frame *top = frames->top;
    struct perfd_node *node = top->node;
    if (!LIKELY(frame_ends_with(top, call) && top != &frames->spare))
        return false;
    if (LIKELY(node == PEEK(thread->current) && calls_is_plain(node)))
        calls_close(thread, node);
    else if (node)
        return false;
    frames_pop(frames, top);
    return true;
}

void perfd_function_exit(const void *function, const void *call_site, const void *hook_site,
                         uintptr_t sp)
{
    if (!LIKELY(try_exit(&(struct call){function, call_site, hook_site, sp})))
        detour_function_exit(function, call_site, hook_site, sp);
}
