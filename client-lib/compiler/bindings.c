#include "client-lib/compiler/bindings.h"

#include <stdatomic.h>

#include "client-lib/common/hash.h"
#include "client-lib/common/objects.h"

#define VERSION_HIDDEN 0x8000
#define HINT_BITS 6

static bool read_tables(const struct image *image, struct dynamic *tables)
{
    const struct object object = {.base = image->bias,
                                  .headers = image->segments,
                                  .header_count = (unsigned)image->segment_count};
    return object_dynamic(&object, tables);
}

/* Not strcmp, which may be the program's own and have hooks. */
static bool is_named(const struct dynamic *tables, size_t index, const char *name)
{
    return text_equals(tables->strings + tables->symbols[index].st_name, name);
}

static bool exports(const struct dynamic *tables, size_t index, const char *name)
{
    const ElfW(Sym) *symbol = &tables->symbols[index];
    return symbol->st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC &&
           !(tables->versions && tables->versions[index] & VERSION_HIDDEN) &&
           is_named(tables, index, name);
}

static size_t search_gnu_hash(const struct dynamic *tables, const char *name)
{
    const uint32_t *header = tables->gnu_hash, bucket_count = header[0], first = header[1];
    const uint32_t *buckets = header + 4 + header[2] * (sizeof(ElfW(Addr)) / sizeof *header);
    uint32_t hash = 5381;
    for (const char *at = name; *at; at++)
        hash = hash * 33 + (unsigned char)*at;
    for (size_t index = bucket_count ? buckets[hash % bucket_count] : 0; index; index++) {
        const uint32_t link = buckets[bucket_count + index - first];
        if ((link | 1) == (hash | 1) && exports(tables, index, name))
            return index;
        if (link & 1)
            break;
    }
    return 0;
}

/* Few files have only the old table, so it just gives the number of symbols. */
static size_t search_all(const struct dynamic *tables, const char *name)
{
    for (size_t index = 1; tables->hash && index < tables->hash[1]; index++)
        if (exports(tables, index, name))
            return index;
    return 0;
}

void *bindings_export(const struct image *image, const char *name)
{
    struct dynamic tables;
    if (!read_tables(image, &tables))
        return NULL;
    size_t index = tables.gnu_hash ? search_gnu_hash(&tables, name) : search_all(&tables, name);
    return index ? (void *)(image->bias + tables.symbols[index].st_value) : NULL;
}

static size_t relocation_count(const struct dynamic *tables)
{
    return (tables->call_bytes + tables->relocation_bytes) / sizeof(ElfW(Rela));
}

/* Both lists of relocations count as one. NULL unless the one at `index` is for `name`. */
static const ElfW(Rela) *
    relocation_if(const struct dynamic *tables, size_t index, const char *name)
{
    if (index >= relocation_count(tables))
        return NULL;
    const size_t calls = tables->call_bytes / sizeof(ElfW(Rela));
    const ElfW(Rela) *relocation =
        index < calls ? &tables->calls[index] : &tables->relocations[index - calls];
    return is_named(tables, ELF64_R_SYM(relocation->r_info), name) ? relocation : NULL;
}

/* Only the place of the last find is remembered, and it is checked, so an unload cannot mislead. */
static void *bound_address(const struct image *image, const char *name)
{
    static atomic_size_t hints[1 << HINT_BITS];
    atomic_size_t *hint = &hints[hash_word(HASH_START, image->bias) >> (64 - HINT_BITS)];
    struct dynamic tables;
    if (!read_tables(image, &tables))
        return NULL;
    const ElfW(Rela) *found = relocation_if(&tables, atomic_load(hint), name);
    for (size_t i = 0; !found && i < relocation_count(&tables); i++)
        if ((found = relocation_if(&tables, i, name)))
            atomic_store(hint, i);
    return found ? *(void *const *)(image->bias + found->r_offset) : NULL;
}

bool bindings_provider(const struct image *importer, const char *name, struct image *provider)
{
    const void *address = bound_address(importer, name);
    return address && image_locate(address, provider) && bindings_export(provider, name) == address;
}
