/* The functions that -finstrument-functions calls. */
#include <stdatomic.h>

#include "client-lib/compiler/naming.h"
#include "client-lib/compiler/other_hooks.h"

#define HOOK __attribute__((visibility("default"), no_instrument_function))

/* The C library has empty hooks. A program that was linked without perfd asks for them by its
 * version. One linked with perfd asks for perfd's, and so gets them wherever they are loaded. */
#ifdef __x86_64__
#define LIBC_VERSION "GLIBC_2.2.5"
#else
#define LIBC_VERSION "GLIBC_2.17"
#endif

#define EXPORT(function, name)                                                                     \
    HOOK void function##_of_libc(void *, void *) __attribute__((alias(#function)));                \
    __asm__(".symver " #function ", " name "@@PERFD_0\n"                                           \
            ".symver " #function "_of_libc, " name "@" LIBC_VERSION)

HOOK void hook_enter(void *function, void *call_site);
HOOK void hook_exit(void *function, void *call_site);

#define RECORD_ENTER(...) perfd_function_enter(__VA_ARGS__, naming_function_at)
#define RECORD_EXIT(...) perfd_function_exit(__VA_ARGS__)

/* Both paths end in a tail call: the usual one needs no frame, and the program's own hook finds the
 * return address that it would without perfd. */
#define DEFINE(hook, record, other_hook)                                                           \
    __attribute__((noinline)) static void hook##_and_other(void *function, void *call_site,        \
                                                           const void *hook_site, uintptr_t sp)    \
    {                                                                                              \
        record(function, call_site, hook_site, sp);                                                \
        hook_function *other = atomic_load(&(other_hook));                                         \
        if (other)                                                                                 \
            other(function, call_site);                                                            \
    }                                                                                              \
    void hook(void *function, void *call_site)                                                     \
    {                                                                                              \
        const void *hook_site = __builtin_return_address(0);                                       \
        const uintptr_t sp = (uintptr_t)__builtin_dwarf_cfa();                                     \
        if (__builtin_expect(!atomic_load_explicit(&(other_hook), memory_order_relaxed), 1))       \
            record(function, call_site, hook_site, sp);                                            \
        else                                                                                       \
            hook##_and_other(function, call_site, hook_site, sp);                                  \
    }

DEFINE(hook_enter, RECORD_ENTER, other_enter_hook)
DEFINE(hook_exit, RECORD_EXIT, other_exit_hook)

EXPORT(hook_enter, "__cyg_profile_func_enter");
EXPORT(hook_exit, "__cyg_profile_func_exit");
