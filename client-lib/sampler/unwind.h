/* The callers of interrupted code, found in a signal handler.
 *
 * The unwinders of libunwind and libgcc take locks, and follow the tables wherever they point: a
 * signal inside dlopen hangs the one, and wrong tables in hand-written assembly crash both. This
 * one takes no lock, and reads only the tables and the thread's own stack. */
#ifndef PERFD_SAMPLER_UNWIND_H
#define PERFD_SAMPLER_UNWIND_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <ucontext.h>

struct stack_bounds {
    uintptr_t low;
    uintptr_t high;
};

/* It needs x86-64 and glibc 2.35. */
bool unwind_is_possible(void);

/* Of the calling thread; empty if they are unknown. Not for a signal handler. */
struct stack_bounds unwind_own_stack(void);

/* The same for the caller and the functions around it alone, without opening a file. */
struct stack_bounds unwind_present_stack(void);

/* Stores return addresses, innermost first, as far as they can be found, and returns how many. */
size_t unwind(const ucontext_t *context, struct stack_bounds stack, uintptr_t *addresses,
              size_t capacity);

#endif
