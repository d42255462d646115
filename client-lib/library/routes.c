#include "client-lib/library/routes.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include "client-lib/library/imports.h"
#include "client-lib/library/loader.h"

#define TABLE_BITS 13
#define TABLE_PROBES 16
#define ID_BITS 16
#define UNRECORDED (UINT64_C(1) << 63)
#define EXIT_UNDEFINED_SYMBOL 127

/* A library that was opened late may serve only some callers, so its routes go by call site. */
static struct slot {
    _Atomic uint64_t key;
    _Atomic uint64_t route;
} table[1u << TABLE_BITS];

static _Atomic unsigned suspensions, unloads;

static uint64_t pack(struct route route)
{
    return (uintptr_t)route.target | (route.is_recorded ? 0 : UNRECORDED);
}

static struct route unpack(uint64_t word)
{
    return (struct route){(void *)(word & ~UNRECORDED), !(word & UNRECORDED)};
}

static uint64_t id_of(struct function function)
{
    static _Atomic uint64_t last_id;
    struct function_state *state = function_state(function);
    uint64_t id = state->id;
    if (!id)
        state->id = id = ++last_id;
    return id;
}

/* Finds or claims it; NULL when there is no room, and the call is then routed anew each time. */
static struct slot *slot_for(struct function function, const void *caller)
{
    const uint64_t id = id_of(function), key = (uintptr_t)caller << ID_BITS | id;
    const uint64_t home = key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - TABLE_BITS);
    for (unsigned i = 0; i < TABLE_PROBES && id >> ID_BITS == 0; i++) {
        struct slot *slot = &table[(home + i) % (1u << TABLE_BITS)];
        uint64_t found = slot->key;
        if ((!found && atomic_compare_exchange_strong(&slot->key, &found, key)) || found == key)
            return slot;
    }
    return NULL;
}

static long do_nothing(void)
{
    return 0;
}

static struct route route_to_nowhere(struct function function)
{
    const char *symbol = function_facts(function)->symbol;
    if (!imports_has_weak(symbol)) {
        dprintf(STDERR_FILENO, "%s: symbol lookup error: undefined symbol: %s\n",
                program_invocation_name, symbol);
        _exit(EXIT_UNDEFINED_SYMBOL);
    }
    perfd_warn("wrap-absent",
               "a weak reference took the wrapper of %.200s for its library, which is not loaded; "
               "the call did nothing and returned 0",
               symbol);
    return (struct route){(void *)do_nothing, false};
}

/* The loader looks among the global libraries, and then among those that came with the caller. */
static void *choose(struct function function, const void *caller)
{
    struct scope scope;
    void *target = scope_find(NULL, function);
    if (!target && scope_open_at(&scope, caller)) {
        target = scope_find(scope.group, function);
        scope_close(&scope);
    }
    return target;
}

static struct route resolve(struct function function, const void *caller,
                            const struct definitions *definitions)
{
    const struct perfd_wrap_function *facts = function_facts(function);
    struct object library;
    void *target = definitions->count > 1 ? choose(function, caller) : NULL;
    if (!target || !object_of(target, &library)) {
        library = definitions->first;
        target = symbol_in(&library, facts->symbol, facts->version);
    }
    return (struct route){target, function_belongs_to(function, &library)};
}

static bool is_stable(void)
{
    return !suspensions && loader_sees_unloads();
}

static struct route find_slowly(struct function function, const void *caller, struct slot *slot)
{
    const unsigned unloads_before = unloads;
    const struct definitions definitions = function_definitions(function);
    if (!definitions.count)
        return route_to_nowhere(function);
    const struct route route = resolve(function, caller, &definitions);
    if (definitions.first.order < objects_at_startup()) {
        function_state(function)->fixed_route = pack(route);
    } else if (slot) {
        slot->route = pack(route);
        if (!is_stable() || unloads != unloads_before)
            slot->route = 0;
    }
    return route;
}

struct route route_find(struct function function, unsigned way, const void *caller)
{
    struct function_state *state = function_state(function);
    if (way > 0)
        return (struct route){state->targets[way - 1], true};
    uint64_t known = state->fixed_route;
    if (known)
        return unpack(known);
    struct slot *slot = is_stable() ? slot_for(function, caller) : NULL;
    if (slot && (known = slot->route))
        return unpack(known);
    const int saved_errno = errno;
    const struct route route = find_slowly(function, caller, slot);
    errno = saved_errno;
    return route;
}

void *route_entry_for(struct function function, void *target)
{
    const struct perfd_wrap_function *facts = function_facts(function);
    struct object library;
    if (!object_of(target, &library) || !function_belongs_to(function, &library) ||
        symbol_in(&library, facts->symbol, facts->version) != target)
        return target;
    /* Where it can be, this is the address that the program gets for the function elsewhere. */
    if (library.order < objects_at_startup() &&
        library.order == function_definitions(function).first.order)
        return function_entry(function, 0);
    void *_Atomic *targets = function_state(function)->targets;
    for (unsigned way = 1; way < PERFD_WRAP_WAYS; way++)
        if (targets[way - 1] == target)
            return function_entry(function, way);
    for (unsigned way = 1; way < PERFD_WRAP_WAYS; way++) {
        void *found = NULL;
        if (atomic_compare_exchange_strong(&targets[way - 1], &found, target) || found == target)
            return function_entry(function, way);
    }
    perfd_warn("wrap-copies", "%.200s is in more than %d libraries, and some were not recorded",
               facts->symbol, PERFD_WRAP_WAYS - 1);
    return target;
}

static void free_ways(struct function_state *state)
{
    struct object library;
    for (unsigned i = 0; i < PERFD_WRAP_WAYS - 1; i++)
        if (state->targets[i] && !object_of(state->targets[i], &library))
            state->targets[i] = NULL;
}

/* It is a visitor so that no library can come back to the same addresses meanwhile. */
static bool forget_unloaded(const struct object *first, void *unused)
{
    (void)first, (void)unused;
    unloads++;
    for (unsigned i = 0; i < 1u << TABLE_BITS; i++)
        if (table[i].route)
            table[i].route = 0;
    for (const struct perfd_wrapper *wrapper = wrappers_first(); wrapper; wrapper = wrapper->next)
        for (unsigned index = 0; index < wrapper->count; index++)
            free_ways(function_state((struct function){wrapper, index}));
    return true;
}

void routes_suspend(void)
{
    suspensions++;
}

void routes_resume(bool has_unloaded)
{
    if (has_unloaded)
        objects_each(forget_unloaded, NULL);
    suspensions--;
}

unsigned perfd_library_unloads(void)
{
    return unloads;
}
