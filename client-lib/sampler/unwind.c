#include "client-lib/sampler/unwind.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "client-lib/sampler/frame_rules.h"

struct stack_bounds unwind_own_stack(void)
{
    pthread_attr_t attributes;
    void *low = NULL;
    size_t size = 0;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &low, &size);
        pthread_attr_destroy(&attributes);
    }
    return (struct stack_bounds){(uintptr_t)low, (uintptr_t)low + size};
}

extern void *first_stack_end __asm__("__libc_stack_end");

/* For the first thread the C library would read /proc, which counts as the program's I/O. There is
 * a gap below that stack, so what is mapped all the way up to its end is part of it. */
struct stack_bounds unwind_present_stack(void)
{
    if (syscall(SYS_gettid) != getpid())
        return unwind_own_stack();
    const uintptr_t page = (uintptr_t)getpagesize(), high = (uintptr_t)first_stack_end;
    const uintptr_t low = (uintptr_t)__builtin_frame_address(0) / page * page;
    const bool is_on_it = low < high && syscall(SYS_msync, low, high - low, MS_ASYNC) == 0;
    return is_on_it ? (struct stack_bounds){low - page, high} : (struct stack_bounds){0};
}

#if defined(__x86_64__) && __GLIBC_PREREQ(2, 35)

/* Below the stack pointer, and left alone by signals. Registers just popped are still there. */
#define RED_ZONE_BYTES 128

struct frame {
    uintptr_t registers[REGISTER_COUNT];
};

bool unwind_is_possible(void)
{
    return true;
}

__attribute__((no_sanitize("address"))) static bool load(struct stack_bounds stack,
                                                         uintptr_t address, uintptr_t *value)
{
    if (address < stack.low || address > stack.high - sizeof *value || address % sizeof *value)
        return false;
    *value = *(const uintptr_t *)address;
    return true;
}

static bool apply(struct rule rule, const struct frame *frame, uintptr_t frame_address,
                  struct stack_bounds stack, uintptr_t *value)
{
    uintptr_t base = rule.base == BASE_FRAME ? frame_address : frame->registers[rule.base];
    *value = base + (uintptr_t)(intptr_t)rule.offset;
    return rule.kind == RULE_VALUE || (rule.kind == RULE_SAVED && load(stack, *value, value));
}

/* Turns `frame` into its caller's. */
static bool step(struct frame *frame, struct stack_bounds stack)
{
    const uintptr_t address = frame->registers[REGISTER_RETURN] - 1;
    struct dl_find_object object;
    struct frame_rules rules;
    struct frame caller;
    uintptr_t frame_address;
    /* The C library made this look-up for unwinders: it has no lock and is async-signal-safe. */
    if (_dl_find_object((void *)address, &object) != 0 || !object.dlfo_eh_frame ||
        !frame_rules_find(object.dlfo_eh_frame, address, &rules) ||
        !apply(rules.frame, frame, 0, stack, &frame_address) ||
        frame_address <= frame->registers[REGISTER_STACK])
        return false;
    for (size_t i = 0; i < REGISTER_COUNT; i++)
        if (!apply(rules.registers[i], frame, frame_address, stack, &caller.registers[i]))
            caller.registers[i] = 0;
    caller.registers[REGISTER_STACK] = frame_address;
    /* What a signal interrupted goes on at that very instruction, not after a call. */
    if (rules.is_signal_frame && caller.registers[REGISTER_RETURN])
        caller.registers[REGISTER_RETURN]++;
    *frame = caller;
    return frame->registers[REGISTER_RETURN] != 0;
}

size_t unwind(const ucontext_t *context, struct stack_bounds stack, uintptr_t *addresses,
              size_t capacity)
{
    static const unsigned char in_dwarf_order[REGISTER_COUNT] = {
        REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
        REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP,
    };
    struct frame frame;
    for (size_t i = 0; i < REGISTER_COUNT; i++)
        frame.registers[i] = (uintptr_t)context->uc_mcontext.gregs[in_dwarf_order[i]];
    frame.registers[REGISTER_RETURN]++;

    /* Nothing says where a coroutine's stack ends, or a signal stack. */
    uintptr_t pointer = frame.registers[REGISTER_STACK];
    if (pointer < stack.low + RED_ZONE_BYTES || pointer >= stack.high)
        return 0;
    stack.low = pointer - RED_ZONE_BYTES;
    size_t count = 0;
    while (count < capacity && step(&frame, stack))
        addresses[count++] = frame.registers[REGISTER_RETURN];
    /* The frame that says it has no caller is the thread's entry point, and tells nothing. */
    return count - (count > 0 && frame.registers[REGISTER_RETURN] == 0);
}

#else

bool unwind_is_possible(void)
{
    return false;
}

size_t unwind(const ucontext_t *context, struct stack_bounds stack, uintptr_t *addresses,
              size_t capacity)
{
    (void)context, (void)stack, (void)addresses, (void)capacity;
    return 0;
}

#endif
