/* The unusual cases of entering and leaving a function: a thread's first event, a new edge, no
 * memory, and exits that were skipped. The arguments are those of perfd_function_enter. */
#ifndef PERFD_CORE_FUNCTION_DETOURS_H
#define PERFD_CORE_FUNCTION_DETOURS_H

#include "client-lib/core/frames.h"

__attribute__((cold)) void detour_function_enter(const void *function, const void *call_site,
                                                 const void *hook_site, uintptr_t sp,
                                                 perfd_function_namer *name);
__attribute__((cold)) void detour_function_exit(const void *function, const void *call_site,
                                                const void *hook_site, uintptr_t sp);

#endif
