/* The calling thread's open library calls, for ending those that never return. */
#ifndef PERFD_LIBRARY_FRAMES_H
#define PERFD_LIBRARY_FRAMES_H

#include "client-lib/library/library.h"
#include "client-lib/library/perfd-wrap.h"

/* `wrapper` and `target` are NULL for a call that does not go through the trampoline. */
void frames_push(struct frame *frame, const struct perfd_wrapper *wrapper, const void *target);
void frames_record(struct frame *frame, const struct perfd_name *region, const void *site);

bool frames_inside(const struct perfd_wrapper *wrapper);

/* NULL when it is not known. */
const void *frames_innermost_target(void);

/* End the innermost call that went through the trampoline. */
void frames_unwind_one(void);

/* End the calls that a jump to `stack_pointer` leaves. */
void frames_unwind_to(uintptr_t stack_pointer);

#endif
