#include "client-lib/core/machine_stack.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#define WORD sizeof(void *)
#define PAGE_BYTES_MIN 4096
#define SEARCH_BYTES_MAX ((uintptr_t)64 << 10)
#define LIVE_FRAMES_CHECKED 24

/* Where a function is inlined into one with no hooks, arguments of earlier calls may still lie on
 * the stack when its hook runs. */
#define INEXACT_BYTES 256

/* No instrumented function is shorter, so a hook this near its address is in its own code. */
#define FUNCTION_BYTES_MIN 64

struct view {
    const struct frames *frames;
    uintptr_t sp;
    uintptr_t readable_page;
    struct frame *survivor;   /* so far */
    const struct call *entry; /* or NULL */
    bool is_out_of_line;      /* false when `entry` may be inlined */
};

uintptr_t machine_stack_end(void)
{
    /* The C library keeps a thread's descriptor at the end of its stack. */
    return syscall(SYS_gettid) == getpid() ? 0 : (uintptr_t)pthread_self();
}

/* A coroutine's stack counts as deeper than the thread's own, wherever it lies. */
static bool is_below(const struct frames *frames, uintptr_t low, uintptr_t high)
{
    return low - frames->stack_end < high - frames->stack_end;
}

/* A coroutine's stack may be gone. The kernel reads the mask before it refuses the operation. */
static bool is_readable(struct view *view, uintptr_t address)
{
    uintptr_t page = address / PAGE_BYTES_MIN;
    if (page == view->readable_page || page == view->sp / PAGE_BYTES_MIN)
        return true;
    int saved_errno = errno;
    syscall(SYS_rt_sigprocmask, ~0, address, NULL, _NSIG / 8);
    if (errno == EINVAL)
        view->readable_page = page;
    errno = saved_errno;
    return page == view->readable_page;
}

__attribute__((no_sanitize_address)) static bool holds(struct view *view, uintptr_t at,
                                                       const void *address)
{
    return is_readable(view, at) && *(const void *const *)at == address;
}

/* True only if the words from `low` up to `high` certainly do not hold the return address. */
static bool lacks(struct view *view, uintptr_t low, uintptr_t high, const void *address)
{
    if (!is_below(view->frames, low, high))
        return true;
#ifdef __x86_64__
    if (high - low > SEARCH_BYTES_MAX)
        return false;
    for (uintptr_t at = high - WORD; at >= low; at -= WORD)
        if (!is_readable(view, at) || holds(view, at, address))
            return false;
    return true;
#else
    (void)address; /* other machines may sign return addresses, or keep them elsewhere */
    return false;
#endif
}

static uintptr_t highest_sp(const struct frame *frame)
{
    return frame->call.sp + (frame->shape & FRAME_EXACT ? 0 : INEXACT_BYTES);
}

static bool lost_return_address(struct view *view, const struct frame *frame)
{
    const struct frame *outer = frame->outer;
    uintptr_t stack_end = view->frames->stack_end;
    if (!outer->outer) /* pthread_exit leaves even the first function, and destructors follow */
        return stack_end && lacks(view, frame->call.sp, stack_end - WORD, frame->call.call_site);
    return outer->call.call_site != frame->call.call_site &&
           lacks(view, frame->call.sp, highest_sp(outer), frame->call.call_site);
}

/* An instruction of the outer function's made the frame's call, and now makes a new one. Unless
 * that function was entered again, the frame's call is over. */
static bool is_called_again(struct view *view, const struct frame *frame)
{
    const struct frame *outer = frame->outer;
    if (outer->shape != FRAME_EXACT || !holds(view, outer->call.sp - WORD, frame->call.call_site))
        return false;
    for (const struct frame *inner = view->survivor; inner != outer; inner = inner->outer)
        if (inner->call.function == outer->call.function)
            return false;
    return true;
}

/* The new call returns to the same place as the frame. It is then inlined into it, or recursive,
 * or made by the same instruction after the frame was abandoned. */
static bool is_replaced(struct view *view, const struct frame *frame)
{
    const struct call *entry = view->entry;
    const struct frame *outer = frame->outer;
    if (outer->outer && is_below(view->frames, frame->call.sp, entry->sp) &&
        !is_below(view->frames, entry->sp, highest_sp(outer)) && !(frame->shape & FRAME_INLINED))
        return true;
    bool is_other_function = view->is_out_of_line && !(frame->shape & FRAME_INLINED) &&
                             frame->call.function != entry->function;
    if (lacks(view, entry->sp, frame->call.sp, entry->call_site))
        return is_other_function || frame->call.hook_site == entry->hook_site;
    return is_other_function && is_called_again(view, frame);
}

static bool is_abandoned(struct view *view, const struct frame *frame)
{
    const struct call *entry = view->entry;
    bool is_passed;
    if (!entry)
        is_passed = is_below(view->frames, highest_sp(frame), view->sp);
    else if (entry->call_site == frame->call.call_site)
        is_passed = is_replaced(view, frame);
    else
        is_passed = lacks(view, view->sp, highest_sp(frame), entry->call_site);
    return is_passed || lost_return_address(view, frame);
}

/* A handler's own stack may lie anywhere, also in a frame of main. */
static bool is_on_signal_stack(void)
{
    stack_t stack;
    return sigaltstack(NULL, &stack) == 0 && stack.ss_flags & SS_ONSTACK;
}

/* Deeper frames may look untouched; they end with the outermost one that is abandoned. */
static struct frame *survivor(struct view *view)
{
    struct frame *top = view->survivor = view->frames->top;
    unsigned alive = 0;
    for (struct frame *at = top; at->outer && alive < LIVE_FRAMES_CHECKED; at = at->outer) {
        alive++;
        if (is_abandoned(view, at)) {
            view->survivor = at->outer;
            alive = 0;
        }
    }
    return view->survivor != top && is_on_signal_stack() ? top : view->survivor;
}

struct frame *machine_stack_survivor_at(const struct frames *frames, uintptr_t sp)
{
    return survivor(&(struct view){.frames = frames, .sp = sp});
}

static bool is_out_of_line(const struct call *call, size_t size)
{
    uintptr_t offset = (uintptr_t)call->hook_site - (uintptr_t)call->function;
    return offset < size || offset < FUNCTION_BYTES_MIN;
}

struct frame *machine_stack_survivor_of(const struct frames *frames, const struct call *call,
                                        size_t size)
{
    return survivor(&(struct view){.frames = frames,
                                   .sp = call->sp,
                                   .entry = call,
                                   .is_out_of_line = is_out_of_line(call, size)});
}

/* A function that calls setjmp is never inlined, so a jump also ends what is inlined into it. */
struct frame *machine_stack_survivor_after(const struct frames *frames, uintptr_t sp,
                                           enum perfd_landing how)
{
    struct frame *frame = frames->top;
    while (frame->outer &&
           (is_below(frames, frame->call.sp, sp) ||
            (how == PERFD_AT_SETJMP && frame->shape & FRAME_INLINED && frame->call.sp == sp)))
        frame = frame->outer;
    return frame;
}

uint8_t machine_stack_shape(const struct frames *frames, const struct call *call, size_t size)
{
    const struct frame *top = frames->top;
    struct view view = {.frames = frames, .sp = call->sp};
    if (top->outer && top->call.call_site == call->call_site &&
        lacks(&view, call->sp, top->call.sp, call->call_site))
        return FRAME_INLINED | (top->shape & FRAME_EXACT);
    return is_out_of_line(call, size) ? FRAME_EXACT : 0;
}
