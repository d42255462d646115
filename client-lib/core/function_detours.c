#include "client-lib/core/function_detours.h"

#include <errno.h>
#include <signal.h>
#include <stdalign.h>
#include <unistd.h>

#include "client-lib/core/calls.h"
#include "client-lib/core/judge.h"
#include "client-lib/core/machine_stack.h"
#include "client-lib/core/unframed.h"

static void count_dropped(void)
{
    if (!client_is_off())
        atomic_fetch_add(&client.dropped_events, 1);
}

/* A program's own malloc is called by the loader before the settings can be read, and by perfd. */
static struct thread *attached_thread(void)
{
    if (this_thread)
        return this_thread;
    if (!environ && !ACQUIRE(client.is_initialised))
        return NULL;
    client_init();
    return perfd_may_attach() ? threads_attach() : NULL;
}

static void insert(struct frames *frames, struct edge *edge)
{
    struct edge **bucket =
        frames_bucket(frames, edge->parent, edge->outer_hook_site, edge->hook_site);
    edge->chain = *bucket;
    *bucket = edge;
}

/* Without memory for a larger table the chains only get longer. */
static void grow_buckets(struct frames *frames)
{
    size_t count = (size_t)1 << (64 - frames->bucket_shift);
    struct edge **old = frames->buckets, **buckets = NULL;
    if (2 * (size_t)frames->edge_count > count)
        buckets =
            arena_take(&client.arena, 4 * count * sizeof(void *), alignof(void *), NEED_ORDINARY);
    if (!buckets)
        return;
    frames->buckets = buckets;
    frames->bucket_shift -= 2;
    for (size_t i = 0; i < count; i++) {
        for (struct edge *edge = old[i], *next; edge; edge = next) {
            next = edge->chain;
            insert(frames, edge);
        }
    }
}

static struct edge *add_edge(struct frames *frames, const struct perfd_node *parent,
                             const struct call *call)
{
    struct edge *edge = client_take(sizeof *edge, alignof(struct edge), NEED_ORDINARY);
    if (!edge)
        return NULL;
    *edge = (struct edge){
        .parent = parent,
        .outer_hook_site = frames->top->call.hook_site,
        .hook_site = call->hook_site,
        .function = call->function,
        .min_drop = INTPTR_MAX,
    };
    insert(frames, edge);
    frames->edge_count++;
    grow_buckets(frames);
    return edge;
}

static void remember(struct thread *thread, const struct call *call, const struct edge *like)
{
    struct frames *frames = thread->frames;
    const struct perfd_node *parent = PEEK(thread->current);
    struct edge *edge = frames_edge(frames, parent, call);
    if (!edge && !(edge = add_edge(frames, parent, call)))
        return;
    intptr_t drop = (intptr_t)(frames->top->call.sp - call->sp);
    if (drop < edge->min_drop)
        edge->min_drop = drop;
    edge->node = like->node;
    edge->epoch = like->epoch;
    edge->slot = like->slot;
    edge->region = like->region;
    edge->shape = like->shape;
    edge->is_hidden = like->is_hidden;
}

/* The row to open for a call that has no node; NULL if the call has been counted instead. Any
 * function may need a row of its own, so half of the reserve is left for threads and MPI. */
static struct perfd_node *overflow_row(struct thread *thread)
{
    struct frames *frames = thread->frames;
    struct perfd_node *node = PEEK(thread->current);
    bool is_frugal = frames->last_overflow &&
                     PEEK(client.arena.used) > client.arena.size - client.arena.size / 16;
    if (node->region == &client.function_overflow)
        POKE(node->calls, PEEK(node->calls) + 1);
    else if (thread->is_growing)
        count_dropped();
    else if ((node = tree_child(thread, &client.function_overflow, NULL,
                                is_frugal ? NEED_ORDINARY : NEED_ESSENTIAL)))
        return frames->last_overflow = node;
    else if (frames->last_overflow)
        tree_count_timeless(frames->last_overflow);
    else
        tree_count_on_spare(thread);
    return NULL;
}

/* The supply of frames is extended at its end, which a signal handler may have left beyond `top`.
 */
static struct frame *unused_frame(struct frames *frames)
{
    struct frame *last = frames->top;
    if (frames->unused || last == &frames->spare)
        return frames->unused;
    while (last->following)
        last = last->following;
    if (!PEEK(client.arena.only_reserve_left))
        last->following = client_take(sizeof *last, alignof(struct frame), NEED_ORDINARY);
    return last->following;
}

static void open_call(struct thread *thread, const struct call *call, const struct edge *edge,
                      const struct judgement *judgement)
{
    struct frames *frames = thread->frames;
    struct frame *frame = unused_frame(frames);
    struct perfd_node *node = NULL;
    if (judgement->verdict.is_recorded)
        node = edge->node && frames->top != &frames->spare ? edge->node : overflow_row(thread);
    if (frames->top == &frames->spare) {
        frames->calls_in_spare++;
        frames->frameless = NULL;
        if (node) /* nothing would tell when it ends */
            tree_count_timeless(node);
        return;
    }
    if (!frame)
        frames->calls_in_spare = 0;
    frames_push(frames, frame ? frame : &frames->spare, call, edge->shape,
                judgement->verdict.is_recorded ? node
                                               : judge_follow(thread, edge->region, judgement));
    if (node)
        calls_open(thread, node);
}

static void find_node(struct thread *thread, struct edge *edge, const struct judgement *judgement)
{
    if (!edge->node && edge->region && judgement->verdict.is_recorded)
        edge->node = tree_child(thread, edge->region, NULL, NEED_ORDINARY);
    if (edge->node)
        judge_admit(edge->node, judgement);
}

static void enter_named(struct thread *thread, const struct call *call, perfd_function_namer *name)
{
    const uint32_t epoch = ACQUIRE(client.epoch);
    const struct perfd_function function =
        name(call->function, call->hook_site, PEEK(client.modules.epoch));
    /* If a signal interrupted the making of a node, the frames were settled just before. */
    if (!thread->is_growing)
        frames_cut(thread, machine_stack_survivor_of(thread->frames, call, function.size));
    struct judgement judgement = {.is_dropped = true};
    if (!function.is_hidden)
        judgement = judge_call(thread, function.region, &function);
    struct edge edge = {
        .epoch = epoch | (judgement.is_watched ? EPOCH_ASK : 0),
        .slot = judgement.slot,
        .shape = machine_stack_shape(thread->frames, call, function.size),
        .is_hidden = judgement.is_dropped && !judgement.is_watched,
        .region = function.region,
    };
    if (edge.is_hidden && !function.is_hidden &&
        unframed_add(thread->frames, (struct unframed_function){call->function, epoch, edge.slot}))
        return;
    find_node(thread, &edge, &judgement);
    remember(thread, call, &edge);
    open_call(thread, call, &edge, &judgement);
}

static void enter_watched(struct thread *thread, const struct call *call, struct edge *edge)
{
    const struct judgement judgement = judge_call(thread, edge->region, NULL);
    find_node(thread, edge, &judgement);
    open_call(thread, call, edge, &judgement);
}

/* Every further call comes this way, so the machine stack is searched only on suspicion. */
static void enter_without_memory(struct thread *thread, const struct call *call)
{
    struct frames *frames = thread->frames;
    const struct call *top = &frames->top->call;
    if (call->sp > top->sp || (call->sp == top->sp && call->hook_site == top->hook_site))
        frames_cut(thread, machine_stack_survivor_of(frames, call, 0));
    open_call(thread, call, &(struct edge){.shape = machine_stack_shape(frames, call, 0)},
              &(struct judgement){.verdict.is_recorded = !client_is_off()});
}

static bool has_no_memory_for(const struct thread *thread, const struct call *call)
{
    if (!PEEK(client.arena.only_reserve_left))
        return false;
    const struct edge *edge = frames_edge(thread->frames, PEEK(thread->current), call);
    return !edge || !thread->frames->unused || (!edge->node && !edge->is_hidden);
}

static void set_state(struct frames *frames, enum frames_state state)
{
    atomic_signal_fence(memory_order_seq_cst);
    frames->state = state;
    atomic_signal_fence(memory_order_seq_cst);
}

static void enter(struct thread *thread, const struct call *call, perfd_function_namer *name)
{
    /* A call that is as well known as on the hot path, but must be judged. */
    struct edge *edge = frames_trusted_edge(thread->frames, PEEK(thread->current), call,
                                            PEEK(client.epoch) | EPOCH_ASK);
    if (edge || has_no_memory_for(thread, call)) {
        set_state(thread->frames, FRAMES_CHANGING);
        if (edge)
            enter_watched(thread, call, edge);
        else
            enter_without_memory(thread, call);
        set_state(thread->frames, FRAMES_READY);
        return;
    }
    /* Handlers wait until their calls can be recorded. A fault must still reach its handler. */
    sigset_t blocked, before;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    sigdelset(&blocked, SIGSYS);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    set_state(thread->frames, FRAMES_NAMING);
    enter_named(thread, call, name);
    set_state(thread->frames, FRAMES_READY);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void detour_function_enter(const void *function, const void *call_site, const void *hook_site,
                           uintptr_t sp, perfd_function_namer *name)
{
    int saved_errno = errno;
    struct thread *thread = attached_thread();
    if (thread && !thread->frames)
        thread->frames = frames_create();
    if (thread && (!thread->frames || thread->frames->state == FRAMES_CHANGING))
        count_dropped();
    else if (thread && thread->frames->state == FRAMES_READY)
        enter(thread, &(struct call){function, call_site, hook_site, sp}, name);
    errno = saved_errno;
}

/* NULL for a function that was entered before the thread had frames. */
static struct frame *frame_of(const struct frames *frames, const struct call *exit)
{
    struct frame *same_function = NULL;
    for (struct frame *frame = frames->top; frame->outer; frame = frame->outer) {
        if (frame_ends_with(frame, exit))
            return frame;
        if (!same_function && frame->call.function == exit->function)
            same_function = frame;
    }
    return same_function;
}

void detour_function_exit(const void *function, const void *call_site, const void *hook_site,
                          uintptr_t sp)
{
    struct thread *thread = attached_thread(); /* in a forked child, this may be the first event */
    struct frames *frames = thread ? thread->frames : NULL;
    if (!frames || frames->state != FRAMES_READY)
        return;
    if (frames->top == &frames->spare && frames->calls_in_spare && sp <= frames->spare.call.sp) {
        frames->calls_in_spare--;
        return;
    }
    const struct frame *frame =
        frame_of(frames, &(struct call){function, call_site, hook_site, sp});
    if (frame)
        frames_cut(thread, frame->outer);
}

void perfd_functions_landing(uintptr_t sp, enum perfd_landing how)
{
    struct thread *thread = this_thread;
    struct frames *frames = thread ? thread->frames : NULL;
    if (!frames)
        return;
    struct frame *survivor = machine_stack_survivor_after(frames, sp, how);
    /* A signal handler that jumps does not return to the change that it interrupted. */
    if (how == PERFD_AT_SETJMP) {
        frames->to_resume = NULL;
        if (frames->state == FRAMES_CHANGING)
            frames->state = FRAMES_READY;
    }
    if (frames->state == FRAMES_READY)
        frames_cut(thread, survivor);
}
