#include "client-lib/library/wrappers.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "client-lib/library/imports.h"

#define FUNCTION_BYTES ((size_t)PERFD_WRAP_WAYS * PERFD_WRAP_ENTRY_BYTES)
#define OWN_OBJECTS_MAX 32

static struct perfd_wrapper *_Atomic newest;
static atomic_bool is_measuring;
static unsigned own_count;
static struct {
    uintptr_t start, size;
} own[OWN_OBJECTS_MAX];

void *function_entry(struct function function, unsigned way)
{
    return (void *)(function.wrapper->entries + function.index * FUNCTION_BYTES +
                    way * PERFD_WRAP_ENTRY_BYTES);
}

struct definitions function_definitions(struct function function)
{
    const struct perfd_wrap_function *facts = function_facts(function);
    return symbol_definitions(function.wrapper, facts->symbol, facts->version);
}

/* Python's wheels rename libz.so.1 to libz-0a1b2c3d.so.1. */
bool function_belongs_to(struct function function, const struct object *library)
{
    const char *const *stem = function.wrapper->libraries;
    for (; stem && *stem; stem++) {
        const char *rest = text_after(object_name(library), *stem);
        if (rest && (*rest == '.' || *rest == '-' || !*rest))
            return true;
    }
    return !stem;
}

const struct perfd_wrapper *wrappers_first(void)
{
    return newest;
}

static int compare_symbols(const void *symbol, const void *facts)
{
    return strcmp(symbol, ((const struct perfd_wrap_function *)facts)->symbol);
}

struct function wrappers_function_named(const char *symbol)
{
    for (const struct perfd_wrapper *wrapper = newest; wrapper; wrapper = wrapper->next) {
        const struct perfd_wrap_function *facts =
            bsearch(symbol, wrapper->functions, wrapper->count, sizeof *facts, compare_symbols);
        if (facts)
            return (struct function){wrapper, (unsigned)(facts - wrapper->functions)};
    }
    return (struct function){0};
}

struct function wrappers_function_at(const void *address)
{
    for (const struct perfd_wrapper *wrapper = newest; wrapper; wrapper = wrapper->next) {
        const uintptr_t offset = (uintptr_t)address - (uintptr_t)wrapper->entries;
        if (offset % FUNCTION_BYTES == 0 && offset / FUNCTION_BYTES < wrapper->count)
            return (struct function){wrapper, (unsigned)(offset / FUNCTION_BYTES)};
    }
    return (struct function){0};
}

bool wrappers_is_own_code(const void *address)
{
    for (unsigned i = 0; i < own_count; i++)
        if ((uintptr_t)address - own[i].start < own[i].size)
            return true;
    return false;
}

bool perfd_library_may_record(const void *caller)
{
    return is_measuring && !wrappers_is_own_code(caller) &&
           (perfd_open_kind() != WIRE_TEXT || perfd_may_attach());
}

/* Constructors run one at a time. */
void perfd_wrap_register(struct perfd_wrapper *wrapper)
{
    wrapper->next = newest;
    newest = wrapper;
    imports_mend_startup();
}

static bool note_own(const struct object *object, void *unused)
{
    (void)unused;
    if (!text_after(object_name(object), "libperfd"))
        return false;
    own[own_count].start = object->base;
    for (unsigned i = 0; i < object->header_count; i++)
        if (object->headers[i].p_type == PT_LOAD)
            own[own_count].size = object->headers[i].p_vaddr + object->headers[i].p_memsz;
    return ++own_count == OWN_OBJECTS_MAX;
}

__attribute__((constructor)) static void start(void)
{
    objects_each(note_own, NULL);
    is_measuring = !perfd_is_starter();
}
