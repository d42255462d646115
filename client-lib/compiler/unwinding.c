/* clang calls no exit hooks while an exception unwinds. Every language's run time tells the
 * unwinder by _Unwind_SetIP where to go on, before a destructor as before a handler. This stands in
 * front of it only to end the functions that are left. */
#include <stdint.h>

#include "client-lib/compiler/bindings.h"
#include "client-lib/compiler/modules.h"

#define SET_IP "_Unwind_SetIP"

typedef void set_ip_function(void *context, uintptr_t address);
typedef uintptr_t get_cfa_function(void *context);

static int take_if_unwinder(struct dl_phdr_info *info, size_t size, void *unwinder)
{
    (void)size;
    *(struct image *)unwinder = image_from(info);
    return bindings_export(unwinder, SET_IP) != NULL;
}

/* A process may have several unwinders, in any scope, and each knows only its own contexts. The
 * caller has just handed the exception over by _Unwind_SetGR, so that binding shows which is its.
 */
static void *hidden_set_ip(const void *call_site, struct image *unwinder)
{
    struct image caller;
    void *found = NULL;
    if (image_locate(call_site, &caller) && bindings_provider(&caller, "_Unwind_SetGR", unwinder))
        found = bindings_export(unwinder, SET_IP);
    if (!found && dl_iterate_phdr(take_if_unwinder, unwinder))
        found = bindings_export(unwinder, SET_IP);
    return found;
}

/* It has no default version, so that neither a linker nor dlsym finds it. The loader does, also
 * for a caller that asks for no version, since this one is the first in exports.map. */
__attribute__((visibility("default"))) set_ip_function hook_set_ip;
__asm__(".symver hook_set_ip, " SET_IP "@GCC_3.0");

void hook_set_ip(void *context, uintptr_t address)
{
    struct image unwinder;
    set_ip_function *set_ip;
    get_cfa_function *get_cfa;
    *(void **)&set_ip = hidden_set_ip(__builtin_return_address(0), &unwinder);
    if (!set_ip)
        return;
    *(void **)&get_cfa = modules_newest() ? bindings_export(&unwinder, "_Unwind_GetCFA") : NULL;
    if (get_cfa)
        perfd_functions_landing(get_cfa(context), PERFD_AT_CATCH);
    set_ip(context, address);
}
