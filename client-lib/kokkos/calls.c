#include "client-lib/kokkos/calls.h"

#include <stdatomic.h>

#include "client-lib/core/adapter.h"
#include "client-lib/kokkos/labels.h"
#include "client-lib/kokkos/tools.h"
#include "schema/kokkos.h"

/* Calls nest three or four deep. Only those that never end can fill this. */
#define DEPTH_MAX 32

#define BACKEND_SHIFT 24
enum backend {
    BACKEND_SERIAL = 0,
    BACKEND_OPENMP = 1,
    BACKEND_THREADS = 6,
};

/* All that was decided at the begin. */
struct call {
    uint64_t id;
    const struct perfd_name *region;
    struct perfd_node *node;
    enum wire_kind kind;
    uint32_t device;
    bool is_fenced;
    uint32_t tools;
    uint64_t tool_ids[TOOLS_MAX];
};

struct stack {
    uint32_t depth;
    bool has_launched;
    uint64_t last_id;
    struct call calls[DEPTH_MAX];
};

static _Thread_local struct stack own_stack;
static atomic_uint launching_threads;

/* Each use of a dynamic library's thread-local variable is a call, unless the address is opaque. */
static inline struct stack *stack_of_thread(void)
{
    struct stack *stack = &own_stack;
    __asm__("" : "+r"(stack));
    return stack;
}

uint32_t calls_depth(void)
{
    return own_stack.depth;
}

void calls_abandon(uint32_t depth)
{
    for (struct stack *stack = stack_of_thread(); stack->depth > depth;) {
        const struct call *call = &stack->calls[--stack->depth];
        perfd_warn("kokkos-unended",
                   "Kokkos never reported the end of \"%.150s\", as after an exception, so its "
                   "time includes what followed",
                   perfd_text(call->region));
        perfd_leave(call->node);
    }
}

static struct call *push(struct stack *stack, enum wire_kind kind, uint32_t device)
{
    if (stack->depth == DEPTH_MAX)
        calls_abandon(0);
    struct call *call = &stack->calls[stack->depth++];
    call->id = ++stack->last_id;
    call->region = NULL;
    call->node = NULL;
    call->kind = kind;
    call->device = device;
    call->is_fenced = false;
    call->tools = 0;
    return call;
}

/* The innermost call that fits, which is valid until the next push; a deep copy has no id. */
static inline const struct call *pop(enum wire_kind kind, uint64_t id)
{
    struct stack *stack = stack_of_thread();
    for (uint32_t depth = stack->depth; depth > 0; depth--) {
        const struct call *call = &stack->calls[depth - 1];
        if (call->kind != kind || (call->id != id && kind != WIRE_DEEP_COPY))
            continue;
        if (depth < stack->depth)
            calls_abandon(depth);
        stack->depth--;
        return call;
    }
    return NULL;
}

static kernel_beginner *beginner_of(const struct tool *tool, enum wire_kind kind)
{
    return kind == WIRE_PARALLEL_FOR      ? tool->begin_parallel_for
           : kind == WIRE_PARALLEL_REDUCE ? tool->begin_parallel_reduce
           : kind == WIRE_PARALLEL_SCAN   ? tool->begin_parallel_scan
                                          : tool->begin_fence;
}

static kernel_ender *ender_of(const struct tool *tool, enum wire_kind kind)
{
    return kind == WIRE_PARALLEL_FOR      ? tool->end_parallel_for
           : kind == WIRE_PARALLEL_REDUCE ? tool->end_parallel_reduce
           : kind == WIRE_PARALLEL_SCAN   ? tool->end_parallel_scan
                                          : tool->end_fence;
}

static void begin_in_tools(struct call *call, const char *label)
{
    uint32_t rest = call->tools;
    for (const struct tool *tool; (tool = tools_next(&rest));) {
        kernel_beginner *begin = beginner_of(tool, call->kind);
        call->tool_ids[tool_index(tool)] = 0;
        if (begin)
            begin(label, call->device, &call->tool_ids[tool_index(tool)]);
    }
}

static void end_in_tools(const struct call *call)
{
    uint32_t rest = call->tools & tools.all;
    for (const struct tool *tool; (tool = tools_next(&rest));) {
        kernel_ender *end = ender_of(tool, call->kind);
        if (end)
            end(call->tool_ids[tool_index(tool)]);
    }
}

static void choose_tools(struct call *call, struct perfd_verdict verdict)
{
    for (uint32_t rest = tools.all; rest; rest &= rest - 1) {
        const struct tool *tool = &tools.list[__builtin_ctz(rest)];
        if (!(tool->filter_bits & verdict.tools) && !(tool->is_listed && verdict.is_selected))
            continue;
        call->tools |= 1U << tool_index(tool);
        call->is_fenced |=
            tool->wants_fences && (beginner_of(tool, call->kind) || ender_of(tool, call->kind));
    }
}

/* A fence waits for every kernel, so in the body of one it would wait for ever. Another thread's
 * launch may be in such a body too; those that can be are synchronous, and need no fence. */
static bool may_fence(const struct stack *stack, uint32_t device)
{
    const uint32_t backend = device >> BACKEND_SHIFT;
    for (uint32_t i = 0; i + 1 < stack->depth; i++)
        if (stack->calls[i].kind != WIRE_DEEP_COPY)
            return false;
    return atomic_load_explicit(&launching_threads, memory_order_relaxed) == 1 ||
           (backend != BACKEND_SERIAL && backend != BACKEND_OPENMP && backend != BACKEND_THREADS);
}

/* perfd's time begins last and ends first, so that it leaves out that of other tools. */
static void begin_kernel(enum wire_kind kind, const char *label, uint32_t device, uint64_t *id)
{
    struct stack *stack = stack_of_thread();
    if (!stack->has_launched) {
        stack->has_launched = true;
        atomic_fetch_add(&launching_threads, 1);
    }
    struct call *call = push(stack, kind, device);
    *id = call->id;
    call->region = label_of_kernel(kind, label);
    const struct perfd_verdict verdict = perfd_judge(call->region);
    call->is_fenced = verdict.wants_fence && may_fence(stack, device);
    choose_tools(call, verdict);
    if (call->is_fenced)
        tools_fence(device);
    if (call->tools)
        begin_in_tools(call, label);
    call->node = perfd_enter_judged(call->region, verdict);
}

static void end_call(enum wire_kind kind, uint64_t id)
{
    const struct call *call = pop(kind, id);
    if (!call)
        return;
    if (call->is_fenced)
        tools_fence(call->device);
    if (call->node)
        perfd_leave(call->node);
    if (call->tools)
        end_in_tools(call);
}

#define DEFINE_KERNEL(name, kind)                                                                  \
    void kokkosp_begin_##name(const char *label, uint32_t device, uint64_t *id)                    \
    {                                                                                              \
        RETURN_IF_FROM_TOOL(begin_##name, (label, device, id));                                    \
        begin_kernel(kind, label, device, id);                                                     \
    }                                                                                              \
    void kokkosp_end_##name(uint64_t id)                                                           \
    {                                                                                              \
        RETURN_IF_FROM_TOOL(end_##name, (id));                                                     \
        end_call(kind, id);                                                                        \
    }

DEFINE_KERNEL(parallel_for, WIRE_PARALLEL_FOR)
DEFINE_KERNEL(parallel_reduce, WIRE_PARALLEL_REDUCE)
DEFINE_KERNEL(parallel_scan, WIRE_PARALLEL_SCAN)

void kokkosp_begin_fence(const char *label, uint32_t device, uint64_t *id)
{
    RETURN_IF_FROM_TOOL(begin_fence, (label, device, id));
    struct call *call = push(stack_of_thread(), WIRE_FENCE, device);
    *id = call->id;
    call->tools = tools.all;
    begin_in_tools(call, label);
    if (label_is_tool_fence(label))
        return;
    call->region = label_of_fence(label);
    call->node = perfd_enter(call->region, NULL);
}

void kokkosp_end_fence(uint64_t id)
{
    RETURN_IF_FROM_TOOL(end_fence, (id));
    end_call(WIRE_FENCE, id);
}

void kokkosp_begin_deep_copy(struct space to, const char *to_label, const void *to_data,
                             struct space from, const char *from_label, const void *from_data,
                             uint64_t bytes)
{
    PASS_ON(begin_deep_copy, (to, to_label, to_data, from, from_label, from_data, bytes));
    const struct perfd_name *metric = perfd_intern(WIRE_TEXT, KOKKOS_BYTES_COPIED);
    struct call *call = push(stack_of_thread(), WIRE_DEEP_COPY, 0);
    call->region = label_of_copy(&from, &to);
    call->node = perfd_enter(call->region, NULL);
    perfd_add(call->node, metric, (double)bytes);
}

void kokkosp_end_deep_copy(void)
{
    RETURN_IF_FROM_TOOL(end_deep_copy, ());
    end_call(WIRE_DEEP_COPY, 0);
    FORWARD(end_deep_copy, ());
}
