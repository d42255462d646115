/* The compiler-instrumented functions that a thread is in: a stack of frames beside its tree.
 *
 * A call has a frame even if it has no node, but see unframed.h. Entries and exits need not pair
 * up, since exceptions and jumps skip exits, so a frame notes where the call stands on the machine
 * stack. */
#ifndef PERFD_CORE_FRAMES_H
#define PERFD_CORE_FRAMES_H

#include "client-lib/core/tree.h"

/* What a hook knows. */
struct call {
    const void *function;
    const void
        *call_site; /* where the function returns to; if it is inlined, where its host does */
    const void *hook_site; /* where the hook returns to, which tells inlined copies apart */
    uintptr_t sp;          /* the stack pointer at the call of the hook */
};

enum frame_shape {
    FRAME_INLINED = 1, /* part of the same machine function as the outer frame, whose `sp` it has */
    FRAME_EXACT = 2,   /* `sp` is that of a prologue's end, so all that it calls lies below */
};

struct frame {
    struct call call;
    struct perfd_node *node; /* NULL or a token (context.h) when the call is not recorded */
    struct frame *outer;
    struct frame *following; /* in the thread's supply of frames */
    uint8_t shape;
    struct frame *next_to_resume;
};

/* A step from one function into another that was checked against the machine stack once, so that
 * the hot path can take it on trust. */
struct edge {
    const struct perfd_node *parent;
    const void *outer_hook_site;
    const void *hook_site;
    const void *function;
    struct edge *chain;
    struct perfd_node *node; /* NULL until a call is to be recorded */
    /* The least distance from the outer frame's `sp` that was seen. A call that stands higher may
     * come from further out, after the outer frame was abandoned. */
    intptr_t min_drop;
    uint32_t epoch; /* with EPOCH_ASK if each call must be judged */
    uint32_t slot;  /* where calls that are not recorded are counted; see drops.h */
    uint8_t shape;
    bool is_hidden; /* by the adapter or by the filter */
    const struct perfd_name *region;
};

enum frames_state {
    FRAMES_READY,
    FRAMES_CHANGING, /* a hook that runs now is in a signal handler */
    FRAMES_NAMING,   /* one that runs now is perfd's own call of the program's strlen, say */
};

struct frames {
    struct frame *top;
    struct frame *unused;
    struct edge **buckets;
    struct unframed *unframed; /* or NULL */
    const void *frameless;     /* the latest of those called; NULL if another has been since */
    uint8_t bucket_shift;
    uint8_t state;
    uint32_t edge_count;
    uintptr_t stack_end; /* of the thread's own stack; 0 for the first thread, which is highest */
    struct frame *to_resume; /* the outermost of those that are suspended */
    struct edge *first_buckets[2];
    struct frame base;
    /* Without memory for more frames, this one stands for all further calls. */
    struct frame spare;
    uint64_t calls_in_spare;
    struct perfd_node *last_overflow;
};

/* NULL when there is no memory. */
struct frames *frames_create(void);

/* A thread moves into `thread`. In a forked child, `parents` is the tree that it had before. */
void frames_move_in(struct thread *thread, const struct thread *parents);

/* End the calls inside `survivor`. Regions that they left open go on in its node. */
void frames_cut(struct thread *thread, struct frame *survivor);

/* Before a region is entered or left off the hot path: end the calls that were abandoned. */
void frames_settle(struct thread *thread);

/* Around the end of a region that was begun outside the innermost functions: their nodes are
 * closed, and then opened again under what is left, without counting a call. frames_closing adds a
 * function further out, whose node the caller closes. */
void frames_suspend(struct thread *thread);
void frames_closing(struct thread *thread, const struct perfd_node *node);
void frames_resume(struct thread *thread);

static inline struct edge **frames_bucket(const struct frames *frames,
                                          const struct perfd_node *parent,
                                          const void *outer_hook_site, const void *hook_site)
{
    uint64_t key = (uintptr_t)parent + 3 * (uintptr_t)outer_hook_site + (uintptr_t)hook_site;
    uint64_t index = key * HASH_MULTIPLIER >> frames->bucket_shift;
    atomic_signal_fence(memory_order_acquire); /* a signal handler may have grown the table */
    return &frames->buckets[index];
}

static inline struct edge *frames_edge(const struct frames *frames, const struct perfd_node *parent,
                                       const struct call *call)
{
    const void *outer_hook_site = frames->top->call.hook_site;
    struct edge *edge = *frames_bucket(frames, parent, outer_hook_site, call->hook_site);
    while (edge && __builtin_expect(edge->parent != parent || edge->hook_site != call->hook_site ||
                                        edge->outer_hook_site != outer_hook_site ||
                                        edge->function != call->function,
                                    0))
        edge = edge->chain;
    return edge;
}

/* The edge of `call`, if it has this epoch and can be taken on trust, with a frame to spare. */
static inline struct edge *frames_trusted_edge(const struct frames *frames,
                                               const struct perfd_node *parent,
                                               const struct call *call, uint32_t epoch)
{
    struct edge *edge = frames_edge(frames, parent, call);
    return LIKELY(edge && frames->unused && edge->epoch == epoch &&
                  (intptr_t)(frames->top->call.sp - call->sp) >= edge->min_drop)
               ? edge
               : NULL;
}

/* `frame` is the unused one. It is claimed, filled and only then shown, so that a signal handler
 * may run at any point. */
static inline void frames_push(struct frames *frames, struct frame *frame, const struct call *call,
                               uint8_t shape, struct perfd_node *node)
{
    struct frame *outer = frames->top;
    frames->unused = frame->following;
    atomic_signal_fence(memory_order_seq_cst);
    frame->call.function = call->function;
    frame->call.call_site = call->call_site;
    frame->call.hook_site = call->hook_site;
    frame->call.sp = shape & FRAME_INLINED ? outer->call.sp : call->sp;
    frame->node = node;
    frame->outer = outer;
    frame->shape = shape;
    atomic_signal_fence(memory_order_seq_cst);
    frames->top = frame;
    atomic_signal_fence(memory_order_seq_cst);
    frames->frameless = NULL;
}

static inline void frames_pop(struct frames *frames, struct frame *top)
{
    frames->top = top->outer;
    atomic_signal_fence(memory_order_seq_cst);
    frames->unused = top;
}

/* Whether `exit` can be that of `frame`, and not that of an outer call of the same function. An
 * exit hook that is called last has the place of the function itself, one word higher. */
static inline bool frame_ends_with(const struct frame *frame, const struct call *exit)
{
    return frame->call.function == exit->function &&
           (exit->sp <= frame->call.sp ||
            exit->sp - (exit->hook_site == exit->call_site) < frame->outer->call.sp);
}

#endif
