/* Tells from the machine stack which frames an exception or a jump has abandoned, without
 * unwinding. A call that is still going on lies above its callees, and its return address is still
 * in place. Where the stack cannot tell, a frame counts as alive. All is async-signal-safe. */
#ifndef PERFD_CORE_MACHINE_STACK_H
#define PERFD_CORE_MACHINE_STACK_H

#include "client-lib/core/frames.h"

/* For `stack_end`. */
uintptr_t machine_stack_end(void);

/* The innermost frame that is alive, when the caller's stack pointer is `sp`. */
struct frame *machine_stack_survivor_at(const struct frames *frames, uintptr_t sp);

/* The same at the entry of `call`, to a function whose code is `size` bytes (0: unknown). */
struct frame *machine_stack_survivor_of(const struct frames *frames, const struct call *call,
                                        size_t size);

/* The same when the program goes on at `sp`; see perfd_functions_landing. */
struct frame *machine_stack_survivor_after(const struct frames *frames, uintptr_t sp,
                                           enum perfd_landing how);

/* The shape of `call`, once the top frame is alive. */
uint8_t machine_stack_shape(const struct frames *frames, const struct call *call, size_t size);

#endif
