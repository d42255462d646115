/* Finding a name in the hash table of a loaded object, as the dynamic linker does. */
#ifndef PERFD_COMMON_LOOKUP_H
#define PERFD_COMMON_LOOKUP_H

#include "client-lib/common/hash.h"
#include "client-lib/common/objects.h"

#define VERSION_HIDDEN 0x8000

/* Chooses among the definitions of one name. */
typedef bool lookup_test(const struct dynamic *dynamic, uint32_t index, const void *context);

struct lookup {
    const char *name;
    lookup_test *accepts;
    const void *context;
};

/* Not strcmp, which may be the program's own and have hooks. */
static inline bool symbol_is_named(const struct dynamic *dynamic, size_t index, const char *name)
{
    return text_equals(dynamic->strings + dynamic->symbols[index].st_name, name);
}

static inline bool lookup_fits(const struct dynamic *dynamic, uint32_t index, struct lookup lookup)
{
    return dynamic->symbols[index].st_shndx != SHN_UNDEF &&
           symbol_is_named(dynamic, index, lookup.name) &&
           lookup.accepts(dynamic, index, lookup.context);
}

static inline uint32_t lookup_in_gnu_table(const struct dynamic *dynamic, struct lookup lookup)
{
    const uint32_t *table = dynamic->gnu_hash, bucket_count = table[0], first = table[1];
    const uint32_t *buckets = table + 4 + table[2] * (sizeof(ElfW(Addr)) / sizeof *table);
    uint32_t hash = 5381;
    for (const char *at = lookup.name; *at; at++)
        hash = hash * 33 + (unsigned char)*at;
    for (uint32_t index = bucket_count ? buckets[hash % bucket_count] : 0; index; index++) {
        const uint32_t link = buckets[bucket_count + index - first];
        if ((link | 1) == (hash | 1) && lookup_fits(dynamic, index, lookup))
            return index;
        if (link & 1)
            break;
    }
    return 0;
}

static inline uint32_t lookup_in_old_table(const struct dynamic *dynamic, struct lookup lookup)
{
    const uint32_t bucket_count = dynamic->hash[0];
    const uint32_t *buckets = dynamic->hash + 2, *chain = buckets + bucket_count;
    uint32_t hash = 0;
    for (const char *at = lookup.name; *at; at++) {
        hash = (hash << 4) + (unsigned char)*at;
        hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
    }
    uint32_t index = bucket_count ? buckets[hash % bucket_count] : 0;
    while (index && !lookup_fits(dynamic, index, lookup))
        index = chain[index];
    return index;
}

/* The first definition that is accepted, or NULL. */
static inline const ElfW(Sym) * lookup_symbol(const struct dynamic *dynamic, struct lookup lookup)
{
    const uint32_t index = dynamic->gnu_hash ? lookup_in_gnu_table(dynamic, lookup)
                           : dynamic->hash   ? lookup_in_old_table(dynamic, lookup)
                                             : 0;
    return index ? &dynamic->symbols[index] : NULL;
}

#endif
