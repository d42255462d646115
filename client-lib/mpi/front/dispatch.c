/* Finds the definition that a call would have reached without this library. */
#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdint.h>

#include "client-lib/common/slots.h"
#include "client-lib/core/adapter.h"
#include "client-lib/mpi/front/backends.h"
#include "client-lib/mpi/front/entries.h"
#include "client-lib/mpi/front/handles.h"

#define ROUTE_BITS 13
#define ROUTE_PROBES 16

/* An MPI that arrives by dlopen may serve only some callers: one Python module can use Open MPI
 * while another brings serial stubs. Such calls leave the slot empty and are routed by call site.
 */
static struct route {
    _Atomic uint64_t key;
    void *_Atomic target;
} routes[1u << ROUTE_BITS];

static _Atomic unsigned startup_modules;

/* Finds or claims the route; NULL when its part of the table is full. */
static struct route *route_for(unsigned entry, const void *caller)
{
    const uint64_t key = (uint64_t)(uintptr_t)caller * ENTRY_COUNT + entry;
    const uint64_t home = key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - ROUTE_BITS);
    for (unsigned i = 0; i < ROUTE_PROBES; i++) {
        struct route *route = &routes[(home + i) % (1u << ROUTE_BITS)];
        uint64_t found = route->key;
        if (found == 0 && atomic_compare_exchange_strong(&route->key, &found, key))
            return route;
        if (found == key)
            return route;
    }
    return NULL;
}

/* A tail call or a foreign function interface hides which module made the call. */
static void *search_everywhere(const char *name)
{
    struct object module;
    void *found = NULL;
    for (unsigned order = 0; !found && object_at(order, &module); order++)
        found = object_symbol(&module, name);
    return found;
}

/* The loader binds a module to what is global when it is loaded, and else to its dependencies. */
static void *search_from(const void *caller, const char *name, void *global)
{
    struct object module, owner;
    if (object_of(caller, &module) &&
        !(global && object_of(global, &owner) && owner.order < module.order)) {
        void *own = object_symbol(&module, name);
        if (own)
            return own;
    }
    return global ? global : search_everywhere(name);
}

static int fail_without_mpi(void)
{
    return 1; /* anything but MPI_SUCCESS */
}

/* A library's constructor may call MPI before this library's has run. */
static unsigned count_startup_modules(void)
{
    if (!startup_modules)
        startup_modules = objects_count();
    return startup_modules;
}

static void *hide_from_weak_import(const struct import *import)
{
    const uintptr_t address = (uintptr_t)*import->slot;
    const bool ours = address >= (uintptr_t)entry_code_start && address < (uintptr_t)entry_code_end;
    return import->is_weak && ours && !dlsym(RTLD_NEXT, import->symbol) ? NULL : *import->slot;
}

static void *hide_from_late_weak_import(const struct import *import)
{
    struct object module;
    const bool is_absent = *import->slot && !hide_from_weak_import(import) &&
                           object_of(import->slot, &module) &&
                           !object_symbol(&module, import->symbol);
    return is_absent ? NULL : *import->slot;
}

/* mpi4py's wheels ask by weak symbols whether their MPI has MPI_Send_c and the like. A module that
 * arrives by dlopen is first heard of when it calls MPI, which they do before they ask. */
static void hide_what_its_mpi_lacks(const void *caller, const char *called)
{
    struct object module;
    if (object_of(caller, &module) && module.order >= count_startup_modules() &&
        object_symbol(&module, called))
        slots_redirect(&module, hide_from_late_weak_import);
}

static void *resolve(unsigned entry, const void *caller)
{
    struct object owner;
    hide_what_its_mpi_lacks(caller, entry_name(entry));
    void *next = dlsym(RTLD_NEXT, entry_name(entry));
    if (next && object_of(next, &owner) && owner.order < count_startup_modules()) {
        void *target = backends_wrap(entry, next, &owner);
        entry_slots[entry] = target;
        return target;
    }

    next = search_from(caller, entry_name(entry), next);
    if (!next || !object_of(next, &owner)) {
        perfd_warn("mpi-absent", "%s was called with no MPI library loaded, and failed",
                   entry_name(entry));
        return NULL;
    }
    object_hold(&owner); /* the route outlives the program's dlclose */
    return backends_wrap(entry, next, &owner);
}

void *entry_dispatch(unsigned entry, const void *caller)
{
    struct route *route = route_for(entry, caller);
    void *target = route ? route->target : NULL;
    if (target)
        return target;

    const int saved_errno = errno;
    target = resolve(entry, caller);
    if (route)
        route->target = target;
    dlerror(); /* the failed look-ups were not the program's */
    errno = saved_errno;
    return target ? target : (void *)fail_without_mpi;
}

/* A program that tests a weak MPI_Init must not take this library for MPI. */
__attribute__((constructor)) static void start(void)
{
    const int saved_errno = errno;
    struct object module;
    for (unsigned order = 0; order < count_startup_modules() && object_at(order, &module); order++)
        slots_redirect(&module, hide_from_weak_import);
    backends_check_order((unsigned)entry_of_function("MPI_Init"));
    dlerror();
    errno = saved_errno;
}
