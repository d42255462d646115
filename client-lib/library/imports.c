#include "client-lib/library/imports.h"

#include <errno.h>
#include <stdatomic.h>

#include "client-lib/common/slots.h"
#include "client-lib/library/loader.h"
#include "client-lib/library/routes.h"

static bool is_misleading(const struct import *import, const void *unused)
{
    const struct function function =
        import->is_weak ? wrappers_function_at(import_target(import)) : (struct function){0};
    (void)unused;
    return function.wrapper && !function_definitions(function).count;
}

static bool clear_if_misleading(const struct import *import, const void *unused)
{
    if (is_misleading(import, unused))
        import_rebind(import, NULL);
    return false;
}

/* An unbound call of a versioned function is left out: it may want an older version. */
static struct function ambiguous_function(const struct import *import)
{
    struct function function = wrappers_function_at(import_target(import));
    struct object holder;
    if (!function.wrapper && import->is_call) {
        function = wrappers_function_named(import->symbol);
        if (!function.wrapper || function_facts(function)->version ||
            !object_of(import_target(import), &holder) || holder.order != import->object->order)
            return (struct function){0};
    }
    return function.wrapper && function_definitions(function).count > 1 ? function
                                                                        : (struct function){0};
}

static bool needs_mending(const struct import *import, const void *unused)
{
    return is_misleading(import, unused) || ambiguous_function(import).wrapper;
}

static bool mend(const struct import *import, const void *context)
{
    const struct scope *scope = context;
    const struct function function = ambiguous_function(import);
    /* Within the object's own dependencies, the target lasts as long as the reference. */
    void *target =
        function.wrapper && !scope_find(NULL, function) ? scope_find(scope->group, function) : NULL;
    if (target && scope_find(scope->own, function) == target)
        import_rebind(import, route_entry_for(function, target));
    return clear_if_misleading(import, NULL);
}

static bool may_borrow(const struct import *import, const void *unused)
{
    const struct function function = wrappers_function_at(import_target(import));
    (void)unused;
    return function.wrapper && !function_state(function)->fixed_route;
}

/* The handles stay open for good. */
static bool keep_lender(const struct import *import, const void *context)
{
    const struct scope *scope = context;
    const struct function function = wrappers_function_at(import_target(import));
    void *target = may_borrow(import, NULL) ? scope_find(NULL, function) : NULL;
    struct scope lender;
    if (target && scope_find(scope->own, function) != target)
        scope_open_at(&lender, target);
    return false;
}

struct sweep {
    unsigned next_order;
    import_visitor is_wanted;
    const void *found; /* an address in the object */
};

static bool find_wanted(const struct object *object, void *context)
{
    struct sweep *sweep = context;
    const ElfW(Phdr) *segment = object_segment(object, PT_DYNAMIC);
    if (object->order < sweep->next_order)
        return false;
    sweep->next_order = object->order + 1;
    sweep->found = segment ? (const void *)(object->base + segment->p_vaddr) : NULL;
    return slots_each(object, sweep->is_wanted, NULL);
}

/* Applies `act`, which may call the loader, to the objects from `first` on that have a wanted
 * import. Returns the number of objects in the process. */
static unsigned sweep_from(unsigned first, import_visitor is_wanted, import_visitor act)
{
    struct sweep sweep = {.next_order = first, .is_wanted = is_wanted};
    struct scope scope;
    while (objects_each(find_wanted, &sweep)) {
        if (scope_open_at(&scope, sweep.found)) {
            slots_each(&scope.object, act, &scope);
            scope_close(&scope);
        }
    }
    return sweep.next_order;
}

static bool mend_at_startup(const struct object *object, void *unused)
{
    return object->order >= objects_at_startup() || slots_each(object, clear_if_misleading, unused);
}

void imports_mend_startup(void)
{
    const int saved_errno = errno;
    objects_each(mend_at_startup, NULL);
    errno = saved_errno;
}

void imports_mend_new(void)
{
    static _Atomic unsigned long long seen_loads, seen_unloads;
    static _Atomic unsigned seen_objects;
    unsigned long long loads, unloads;
    objects_changes(&loads, &unloads);
    if (loads == seen_loads)
        return;
    /* Each unload may have moved the new objects forward by one. */
    const unsigned long long gone = unloads - seen_unloads;
    const unsigned seen = seen_objects, startup = objects_at_startup();
    seen_objects = sweep_from(seen > startup + gone ? seen - gone : startup, needs_mending, mend);
    seen_unloads = unloads;
    seen_loads = loads;
}

void imports_keep_libraries(void)
{
    sweep_from(objects_at_startup(), may_borrow, keep_lender);
}

static bool is_weak_import_of(const struct import *import, const void *symbol)
{
    return import->is_weak && text_equals(import->symbol, symbol);
}

static bool has_weak_import_of(const struct object *object, void *symbol)
{
    return slots_each(object, is_weak_import_of, symbol);
}

bool imports_has_weak(const char *symbol)
{
    return objects_each(has_weak_import_of, (void *)symbol);
}
