/* A longjmp out of a library, as from an error handler, ends the calls that it skips. */
#undef _FORTIFY_SOURCE /* which would rename these functions */
#include <setjmp.h>

#include "client-lib/common/jump_buffer.h"
#include "client-lib/library/frames.h"

typedef void (*jump_function)(struct __jmp_buf_tag *, int);

#define JUMPS(X) X(longjmp) X(_longjmp) X(siglongjmp) X(__longjmp_chk)

#define DEFINE(name)                                                                               \
    static _Atomic jump_function next_##name;                                                      \
    static jump_function find_##name(void)                                                         \
    {                                                                                              \
        if (!next_##name)                                                                          \
            next_##name = (jump_function)perfd_library_next(&next_##name, #name);                  \
        return next_##name;                                                                        \
    }                                                                                              \
    INTERPOSED void name(jmp_buf buffer, int value)                                                \
    {                                                                                              \
        frames_unwind_to(jump_buffer_sp(buffer));                                                  \
        find_##name()(buffer, value);                                                              \
        __builtin_unreachable();                                                                   \
    }

void __longjmp_chk(jmp_buf buffer, int value) __attribute__((noreturn));

JUMPS(DEFINE)

/* Signal handlers jump too, and must not search. */
__attribute__((constructor)) static void find_early(void)
{
#define FIND(name) find_##name();
    JUMPS(FIND)
}
