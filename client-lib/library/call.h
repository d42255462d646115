/* A call on its way through the trampoline, which needs to know nothing of its types. */
#ifndef PERFD_LIBRARY_CALL_H
#define PERFD_LIBRARY_CALL_H

#define CALL_VECTORS 80
#define CALL_RESULTS 208
#define CALL_WRAPPER 288
#define CALL_ENTRY 296
#define CALL_CALLER 304
#define CALL_STACK 312
#define CALL_TARGET 320
#define CALL_STACK_BYTES 328
#define CALL_SIZE 352

#ifndef __ASSEMBLER__
#include <unwind.h>

#include "client-lib/library/library.h"
#include "client-lib/library/wrappers.h"

#if defined(__x86_64__)
#define INTEGER_REGISTERS 6
#else
#define INTEGER_REGISTERS 8
#endif

struct call {
    uint64_t integers[10]; /* the argument registers */
    uint64_t vectors[8][2];
    uint64_t results[10];
    const struct perfd_wrapper *wrapper;
    uint64_t entry; /* the function's index times PERFD_WRAP_WAYS, plus the way */
    const void *caller;
    const uint64_t *stack; /* the caller's arguments; the target gets a copy */
    void *target;
    uint64_t stack_bytes;
    struct frame frame;
};

/* A wrapper with an extension records only its outermost calls, so that no work counts twice. */
struct extension {
    void (*account)(const struct call *call); /* after the target has returned */
};

static inline struct function call_function(const struct call *call)
{
    return (struct function){call->wrapper, (unsigned)(call->entry / PERFD_WRAP_WAYS)};
}

/* The integer or pointer argument at `position`; floating-point ones do not count. */
static inline uint64_t call_argument(const struct call *call, unsigned position)
{
    return position < INTEGER_REGISTERS ? call->integers[position]
                                        : call->stack[position - INTEGER_REGISTERS];
}

/* Sets the target. False means that it is jumped to, and call_end never comes. */
bool call_begin(struct call *call);
void call_end(const struct call *call);

/* The trampoline's personality routine: an exception or a cancellation is leaving the call. */
_Unwind_Reason_Code call_unwind(int version, _Unwind_Action actions);

extern __attribute__((visibility("hidden"))) const char call_return_point[];
#endif

#endif
