/* Stands in front of longjmp only to note where it lands: the functions that it leaves then end at
 * the right time, also those that are inlined. The jump itself is the C library's. */
#undef _FORTIFY_SOURCE /* which would rename the functions below */

#include <dlfcn.h>
#include <setjmp.h>
#include <stdatomic.h>

#include "client-lib/common/jump_buffer.h"
#include "client-lib/core/adapter.h"

#if defined(__x86_64__) && defined(__GLIBC__)

#define OWN_FRAME_BYTES_MAX 4096

typedef void jump_function(struct __jmp_buf_tag *, int);

static atomic_bool can_read_buffers;

static jump_function *hidden(jump_function *_Atomic *known, const char *name)
{
    jump_function *function = atomic_load(known);
    if (!function) {
        *(void **)&function = dlsym(RTLD_NEXT, name);
        if (!function) /* this library was loaded after the C library, and hides nothing */
            *(void **)&function = dlsym(RTLD_DEFAULT, name);
        atomic_store(known, function);
    }
    return function;
}

/* The frame is never returned from, so AddressSanitizer must not leave its marks on it. */
#define INTERPOSE(name)                                                                            \
    static jump_function *_Atomic hidden_##name;                                                   \
    __attribute__((visibility("default"), no_sanitize_address)) void name(                         \
        struct __jmp_buf_tag buffer[1], int value)                                                 \
    {                                                                                              \
        if (atomic_load(&can_read_buffers))                                                        \
            perfd_functions_landing(jump_buffer_sp(buffer), PERFD_AT_SETJMP);                      \
        hidden(&hidden_##name, #name)(buffer, value);                                              \
        __builtin_unreachable();                                                                   \
    }

_Noreturn void __longjmp_chk(struct __jmp_buf_tag buffer[1], int value);

INTERPOSE(longjmp)
INTERPOSE(_longjmp)
INTERPOSE(siglongjmp)
INTERPOSE(__longjmp_chk)

/* Jumps often come from signal handlers, where dlsym is not safe. The buffer's layout is no promise
 * of glibc's, so it is tried first. */
__attribute__((constructor)) static void prepare(void)
{
    hidden(&hidden_longjmp, "longjmp");
    hidden(&hidden__longjmp, "_longjmp");
    hidden(&hidden_siglongjmp, "siglongjmp");
    hidden(&hidden___longjmp_chk, "__longjmp_chk");
    jmp_buf trial;
    if (_setjmp(trial) == 0)
        atomic_store(&can_read_buffers, (uintptr_t)__builtin_dwarf_cfa() - jump_buffer_sp(trial) <
                                            OWN_FRAME_BYTES_MAX);
}

#endif
