#include "client-lib/library/imports.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

#include "client-lib/library/loader.h"
#include "client-lib/library/routes.h"

#if defined(__x86_64__)
#define IS_ADDRESS(type) ((type) == R_X86_64_GLOB_DAT || (type) == R_X86_64_64)
#define IS_CALL(type) ((type) == R_X86_64_JUMP_SLOT)
#else
#define IS_ADDRESS(type) ((type) == R_AARCH64_GLOB_DAT || (type) == R_AARCH64_ABS64)
#define IS_CALL(type) ((type) == R_AARCH64_JUMP_SLOT)
#endif

/* A word in which the loader keeps the address of a symbol. */
struct import {
    const struct object *object;
    const char *symbol;
    bool is_weak;
    bool is_call; /* and so perhaps not bound yet */
    void **slot;
};

/* The word may be in AddressSanitizer's own records, which it guards. */
static __attribute__((no_sanitize("address"), noinline)) void *bound_to(const struct import *import)
{
    return *import->slot;
}

/* Returns true to stop. */
typedef bool (*import_visitor)(const struct import *import, const void *context);

static bool each_in(const struct object *object, const struct dynamic *dynamic,
                    const ElfW(Rela) * table, size_t first, size_t bytes, import_visitor visit,
                    const void *context)
{
    for (size_t i = first; table && i < bytes / sizeof *table; i++) {
        const ElfW(Xword) type = ELF64_R_TYPE(table[i].r_info);
        const uintptr_t slot = object->base + table[i].r_offset;
        if (!(IS_ADDRESS(type) || IS_CALL(type)) || table[i].r_addend || slot % sizeof(void *))
            continue;
        const ElfW(Sym) *symbol = &dynamic->symbols[ELF64_R_SYM(table[i].r_info)];
        const struct import import = {object, dynamic->strings + symbol->st_name,
                                      ELF64_ST_BIND(symbol->st_info) == STB_WEAK, IS_CALL(type),
                                      (void **)slot};
        if (visit(&import, context))
            return true;
    }
    return false;
}

static bool each_import(const struct object *object, import_visitor visit, const void *context)
{
    struct dynamic dynamic;
    return object_dynamic(object, &dynamic) &&
           (each_in(object, &dynamic, dynamic.relocations, dynamic.relative_count,
                    dynamic.relocation_bytes, visit, context) ||
            each_in(object, &dynamic, dynamic.calls, 0, dynamic.call_bytes, visit, context));
}

static bool is_in_writable_segment(const struct import *import)
{
    const struct object *object = import->object;
    for (unsigned i = 0; i < object->header_count; i++) {
        const ElfW(Phdr) *header = &object->headers[i];
        if (header->p_type == PT_LOAD && (header->p_flags & PF_W) &&
            (uintptr_t)import->slot - object->base - header->p_vaddr < header->p_memsz)
            return true;
    }
    return false;
}

struct assignment {
    const struct import *import;
    void *address;
};

/* It is a visitor so that no other thread seals the page meanwhile. */
static bool write_slot(const struct object *first, void *context)
{
    const struct assignment *assignment = context;
    const struct object *object = assignment->import->object;
    const uintptr_t page_size = (uintptr_t)sysconf(_SC_PAGESIZE);
    const uintptr_t page = (uintptr_t)assignment->import->slot & -page_size;
    const ElfW(Phdr) *relro = object_segment(object, PT_GNU_RELRO);
    const uintptr_t start = relro ? object->base + relro->p_vaddr : 0;
    const bool is_sealed =
        relro && page >= (start & -page_size) && page < ((start + relro->p_memsz) & -page_size);
    (void)first;
    if (!is_sealed || mprotect((void *)page, page_size, PROT_READ | PROT_WRITE) == 0)
        __atomic_store_n(assignment->import->slot, assignment->address, __ATOMIC_RELEASE);
    if (is_sealed)
        mprotect((void *)page, page_size, PROT_READ);
    return true;
}

static void rebind(const struct import *import, void *address)
{
    if (is_in_writable_segment(import))
        objects_each(write_slot, &(struct assignment){import, address});
}

static bool is_misleading(const struct import *import, const void *unused)
{
    const struct function function =
        import->is_weak ? wrappers_function_at(bound_to(import)) : (struct function){0};
    (void)unused;
    return function.wrapper && !function_definitions(function).count;
}

static bool clear_if_misleading(const struct import *import, const void *unused)
{
    if (is_misleading(import, unused))
        rebind(import, NULL);
    return false;
}

/* An unbound call of a versioned function is left out: it may want an older version. */
static struct function ambiguous_function(const struct import *import)
{
    struct function function = wrappers_function_at(bound_to(import));
    struct object holder;
    if (!function.wrapper && import->is_call) {
        function = wrappers_function_named(import->symbol);
        if (!function.wrapper || function_facts(function)->version ||
            !object_of(bound_to(import), &holder) || holder.order != import->object->order)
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
        rebind(import, route_entry_for(function, target));
    return clear_if_misleading(import, NULL);
}

static bool may_borrow(const struct import *import, const void *unused)
{
    const struct function function = wrappers_function_at(bound_to(import));
    (void)unused;
    return function.wrapper && !function_state(function)->fixed_route;
}

/* The handles stay open for good. */
static bool keep_lender(const struct import *import, const void *context)
{
    const struct scope *scope = context;
    const struct function function = wrappers_function_at(bound_to(import));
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
    return each_import(object, sweep->is_wanted, NULL);
}

/* Applies `act`, which may call the loader, to the objects from `first` on that have a wanted
 * import. Returns the number of objects in the process. */
static unsigned sweep_from(unsigned first, import_visitor is_wanted, import_visitor act)
{
    struct sweep sweep = {.next_order = first, .is_wanted = is_wanted};
    struct scope scope;
    while (objects_each(find_wanted, &sweep)) {
        if (scope_open_at(&scope, sweep.found)) {
            each_import(&scope.object, act, &scope);
            scope_close(&scope);
        }
    }
    return sweep.next_order;
}

static bool mend_at_startup(const struct object *object, void *unused)
{
    return object->order >= objects_at_startup() ||
           each_import(object, clear_if_misleading, unused);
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
    return each_import(object, is_weak_import_of, symbol);
}

bool imports_has_weak(const char *symbol)
{
    return objects_each(has_weak_import_of, (void *)symbol);
}
