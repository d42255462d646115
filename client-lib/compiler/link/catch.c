/* clang calls no exit hooks while an exception unwinds, and an unwinder that is linked in passes by
 * unwinding.c. With --wrap=__cxa_begin_catch, this ends the functions that were left at a handler.
 */
#include "client-lib/core/adapter.h"

__attribute__((visibility("default"))) void *__real___cxa_begin_catch(void *exception);
void *__wrap___cxa_begin_catch(void *exception);

void *__wrap___cxa_begin_catch(void *exception)
{
    perfd_functions_landing((uintptr_t)__builtin_dwarf_cfa(), PERFD_AT_CATCH);
    return __real___cxa_begin_catch(exception);
}
