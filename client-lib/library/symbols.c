#include "client-lib/library/symbols.h"

#include <sys/auxv.h>

#include "client-lib/common/lookup.h"
#include "client-lib/library/library.h"
#include "client-lib/library/perfd-wrap.h"

#define FIRST_VERSION 2

struct query {
    const char *name;
    const char *version;
    unsigned after;
    unsigned startup;
    struct definitions found;
};

static const char *version_name(const struct dynamic *dynamic, unsigned index)
{
    for (const char *at = (const char *)dynamic->version_names; at;) {
        const ElfW(Verdef) *version = (const void *)at;
        if (version->vd_ndx == index)
            return dynamic->strings + ((const ElfW(Verdaux) *)(at + version->vd_aux))->vda_name;
        at = version->vd_next ? at + version->vd_next : NULL;
    }
    return "";
}

static bool has_version(const struct dynamic *dynamic, uint32_t index, const void *wanted)
{
    if (ELF64_ST_BIND(dynamic->symbols[index].st_info) == STB_LOCAL)
        return false;
    const unsigned version = dynamic->versions ? dynamic->versions[index] : 0;
    if (version < FIRST_VERSION)
        return true;
    if (text_equals(version_name(dynamic, FIRST_VERSION), PERFD_WRAP_VERSION))
        return false;
    if (wanted)
        return text_equals(version_name(dynamic, version & ~VERSION_HIDDEN), wanted);
    return !(version & VERSION_HIDDEN);
}

static const ElfW(Sym) * search(const struct object *object, const struct query *query)
{
    struct dynamic dynamic;
    return object_dynamic(object, &dynamic)
               ? lookup_symbol(&dynamic, (struct lookup){query->name, has_version, query->version})
               : NULL;
}

void *symbol_in(const struct object *object, const char *name, const char *version)
{
    const struct query query = {.name = name, .version = version};
    const ElfW(Sym) *symbol = search(object, &query);
    if (!symbol)
        return NULL;
    void *address = (void *)(object->base + symbol->st_value);
    if (ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC)
        return ((void *(*)(unsigned long, const void *))address)(getauxval(AT_HWCAP), NULL);
    return address;
}

static bool count_definition(const struct object *object, void *context)
{
    struct query *query = context;
    if (object->order <= query->after || !search(object, query))
        return false;
    if (query->found.count++ == 0)
        query->found.first = *object;
    return query->found.count > 1 || object->order < query->startup;
}

struct definitions symbol_definitions(const void *address, const char *name, const char *version)
{
    struct query query = {.name = name, .version = version};
    struct object own;
    query.after = object_of(address, &own) ? own.order : 0;
    query.startup = objects_at_startup();
    objects_each(count_definition, &query);
    return query.found;
}

void *perfd_library_next(const void *address, const char *symbol)
{
    struct definitions found = symbol_definitions(address, symbol, NULL);
    return found.count ? symbol_in(&found.first, symbol, NULL) : NULL;
}

void *perfd_library_sibling(const void *address, const char *symbol)
{
    struct object object;
    return object_of(address, &object) ? symbol_in(&object, symbol, NULL) : NULL;
}
