/* Entering and leaving instrumented functions: the hot path. It takes no lock, makes no system call
 * and allocates nothing; all that is not the usual case is in function_detours.c. */
#include "client-lib/core/calls.h"
#include "client-lib/core/function_detours.h"
#include "client-lib/core/unframed.h"

INLINE struct frames *ready_frames(const struct thread *thread)
{
    struct frames *frames = LIKELY(thread) ? thread->frames : NULL;
    return LIKELY(frames && frames->state == FRAMES_READY) ? frames : NULL;
}

/* NULL unless the function's calls have no frames. */
INLINE const struct unframed_function *unframed(const struct frames *frames, const void *function)
{
    if (!frames->unframed)
        return NULL;
    const struct unframed_function *place = unframed_place(frames->unframed, function);
    return LIKELY(place->function == function) && LIKELY(place->epoch == PEEK(client.epoch)) ? place
                                                                                             : NULL;
}

INLINE bool try_enter(struct thread *thread, struct frames *frames, const struct call *call)
{
    const struct edge *edge =
        frames_trusted_edge(frames, PEEK(thread->current), call, PEEK(client.epoch));
    if (!LIKELY(edge))
        return false;
    struct frame *frame = frames->unused;
    struct perfd_node *node = edge->node;
    if (LIKELY(node && !client_is_off())) {
        frames_push(frames, frame, call, edge->shape, node);
        calls_open(thread, node);
        return true;
    }
    /* An edge with no slot is from before the filter that is now arriving. */
    if (!edge->is_hidden && (!client_is_off() || (!edge->slot && client_is_off_by_filter())))
        return false;
    drops_count(thread, edge->slot);
    frames_push(frames, frame, call, edge->shape, NULL);
    return true;
}

/* Apart, so that a call with no frame saves no registers. */
static __attribute__((noinline)) void enter_framed(const void *function, const void *call_site,
                                                   const void *hook_site, uintptr_t sp,
                                                   perfd_function_namer *name,
                                                   struct thread *thread)
{
    if (!LIKELY(
            try_enter(thread, thread->frames, &(struct call){function, call_site, hook_site, sp})))
        detour_function_enter(function, call_site, hook_site, sp, name);
}

void perfd_function_enter(const void *function, const void *call_site, const void *hook_site,
                          uintptr_t sp, perfd_function_namer *name)
{
    struct thread *thread = this_thread;
    struct frames *frames = ready_frames(thread);
    const struct unframed_function *dropped;
    if (!LIKELY(frames)) {
        detour_function_enter(function, call_site, hook_site, sp, name);
    } else if ((dropped = unframed(frames, function))) {
        frames->frameless = function;
        drops_count(thread, dropped->slot);
    } else {
        enter_framed(function, call_site, hook_site, sp, name, thread);
    }
}

static __attribute__((noinline)) void exit_framed(const void *function, const void *call_site,
                                                  const void *hook_site, uintptr_t sp,
                                                  struct thread *thread)
{
    struct frames *frames = thread->frames;
    struct frame *top = frames->top;
    struct perfd_node *node = top->node;
    const bool is_top = frame_ends_with(top, &(struct call){function, call_site, hook_site, sp}) &&
                        top != &frames->spare;
    if (LIKELY(is_top) && LIKELY(node == PEEK(thread->current)) && calls_is_plain(node)) {
        calls_close(thread, node);
    } else if (!is_top || node) {
        detour_function_exit(function, call_site, hook_site, sp);
        return;
    }
    frames_pop(frames, top);
}

void perfd_function_exit(const void *function, const void *call_site, const void *hook_site,
                         uintptr_t sp)
{
    struct thread *thread = this_thread;
    if (LIKELY(thread && thread->frames) && thread->frames->frameless == function)
        return;
    const struct frames *frames = ready_frames(thread);
    if (!LIKELY(frames))
        detour_function_exit(function, call_site, hook_site, sp);
    else if (frames->top->call.function == function || !unframed(frames, function))
        exit_framed(function, call_site, hook_site, sp, thread);
}
