#include "client-lib/library/symbols.h"

#include <sys/auxv.h>

#include "client-lib/library/library.h"
#include "client-lib/library/perfd-wrap.h"

#define VERSION_HIDDEN 0x8000
#define FIRST_VERSION 2

struct query {
    const char *name;
    const char *version;
    uint32_t gnu_hash;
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

static bool matches(const struct dynamic *dynamic, uint32_t index, const struct query *query)
{
    const ElfW(Sym) *symbol = &dynamic->symbols[index];
    if (symbol->st_shndx == SHN_UNDEF || ELF64_ST_BIND(symbol->st_info) == STB_LOCAL ||
        !text_equals(dynamic->strings + symbol->st_name, query->name))
        return false;
    const unsigned version = dynamic->versions ? dynamic->versions[index] : 0;
    if (version < FIRST_VERSION)
        return true;
    if (text_equals(version_name(dynamic, FIRST_VERSION), PERFD_WRAP_VERSION))
        return false;
    if (query->version)
        return text_equals(version_name(dynamic, version & ~VERSION_HIDDEN), query->version);
    return !(version & VERSION_HIDDEN);
}

static uint32_t search_gnu_table(const struct dynamic *dynamic, const struct query *query)
{
    const uint32_t *table = dynamic->gnu_hash;
    const uint32_t bucket_count = table[0], first = table[1], filter_words = table[2];
    const uint32_t *buckets = table + 4 + 2 * filter_words, *chain = buckets + bucket_count;
    for (uint32_t index = bucket_count ? buckets[query->gnu_hash % bucket_count] : 0; index;
         index++) {
        const uint32_t hash = chain[index - first];
        if ((hash | 1) == (query->gnu_hash | 1) && matches(dynamic, index, query))
            return index;
        if (hash & 1)
            break;
    }
    return 0;
}

static uint32_t search_old_table(const struct dynamic *dynamic, const struct query *query)
{
    const uint32_t bucket_count = dynamic->hash[0];
    const uint32_t *buckets = dynamic->hash + 2, *chain = buckets + bucket_count;
    uint32_t hash = 0;
    for (const char *at = query->name; *at; at++) {
        hash = (hash << 4) + (unsigned char)*at;
        hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
    }
    uint32_t index = bucket_count ? buckets[hash % bucket_count] : 0;
    while (index && !matches(dynamic, index, query))
        index = chain[index];
    return index;
}

static const ElfW(Sym) * search(const struct object *object, const struct query *query)
{
    struct dynamic dynamic;
    if (!object_dynamic(object, &dynamic))
        return NULL;
    const uint32_t index = dynamic.gnu_hash ? search_gnu_table(&dynamic, query)
                           : dynamic.hash   ? search_old_table(&dynamic, query)
                                            : 0;
    return index ? &dynamic.symbols[index] : NULL;
}

static struct query query_for(const char *name, const char *version)
{
    struct query query = {.name = name, .version = version, .gnu_hash = 5381};
    for (; *name; name++)
        query.gnu_hash = query.gnu_hash * 33 + (unsigned char)*name;
    return query;
}

void *symbol_in(const struct object *object, const char *name, const char *version)
{
    const struct query query = query_for(name, version);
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
    struct query query = query_for(name, version);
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
