/* The functions that -finstrument-functions calls. */
#include "client-lib/compiler/naming.h"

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

void hook_enter(void *function, void *call_site)
{
    perfd_function_enter(function, call_site, __builtin_return_address(0),
                         (uintptr_t)__builtin_dwarf_cfa(), naming_function_at);
}

void hook_exit(void *function, void *call_site)
{
    perfd_function_exit(function, call_site, __builtin_return_address(0),
                        (uintptr_t)__builtin_dwarf_cfa());
}

EXPORT(hook_enter, "__cyg_profile_func_enter");
EXPORT(hook_exit, "__cyg_profile_func_exit");
