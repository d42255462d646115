#include "client-lib/compiler/bindings.h"

#include <stdatomic.h>

#include "client-lib/common/hash.h"

#define VERSION_HIDDEN 0x8000
#define HINT_BITS 6

struct tables {
    const ElfW(Sym) * symbols;
    const char *strings;
    const ElfW(Half) * versions;
    const uint32_t *gnu_hash;
    const uint32_t *old_hash;
    const ElfW(Rela) * calls;
    size_t call_count;
    const ElfW(Rela) * data;
    size_t data_count;
};

/* The loader adds the bias in place, unless the section is read-only. */
static void note_entry(struct tables *tables, const ElfW(Dyn) * entry, uintptr_t bias)
{
    const uintptr_t value = entry->d_un.d_ptr;
    const void *address = (const void *)(value < bias ? value + bias : value);
    switch (entry->d_tag) {
    case DT_SYMTAB:
        tables->symbols = address;
        break;
    case DT_STRTAB:
        tables->strings = address;
        break;
    case DT_VERSYM:
        tables->versions = address;
        break;
    case DT_GNU_HASH:
        tables->gnu_hash = address;
        break;
    case DT_HASH:
        tables->old_hash = address;
        break;
    case DT_JMPREL:
        tables->calls = address;
        break;
    case DT_PLTRELSZ:
        tables->call_count = value / sizeof(ElfW(Rela));
        break;
    case DT_RELA:
        tables->data = address;
        break;
    case DT_RELASZ:
        tables->data_count = value / sizeof(ElfW(Rela));
        break;
    default:
        break;
    }
}

static bool read_tables(const struct image *image, struct tables *tables)
{
    *tables = (struct tables){0};
    for (size_t i = 0; i < image->segment_count; i++) {
        if (image->segments[i].p_type != PT_DYNAMIC)
            continue;
        const ElfW(Dyn) *entry = (const void *)(image->bias + image->segments[i].p_vaddr);
        for (; entry->d_tag != DT_NULL; entry++)
            note_entry(tables, entry, image->bias);
    }
    return tables->symbols && tables->strings;
}

/* Not strcmp, which may be the program's own and have hooks. */
static bool is_named(const struct tables *tables, size_t index, const char *name)
{
    const char *text = tables->strings + tables->symbols[index].st_name;
    for (; *text == *name; text++, name++)
        if (!*name)
            return true;
    return false;
}

static bool exports(const struct tables *tables, size_t index, const char *name)
{
    const ElfW(Sym) *symbol = &tables->symbols[index];
    return symbol->st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC &&
           !(tables->versions && tables->versions[index] & VERSION_HIDDEN) &&
           is_named(tables, index, name);
}

static size_t search_gnu_hash(const struct tables *tables, const char *name)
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
static size_t search_all(const struct tables *tables, const char *name)
{
    for (size_t index = 1; tables->old_hash && index < tables->old_hash[1]; index++)
        if (exports(tables, index, name))
            return index;
    return 0;
}

void *bindings_export(const struct image *image, const char *name)
{
    struct tables tables;
    if (!read_tables(image, &tables))
        return NULL;
    size_t index = tables.gnu_hash ? search_gnu_hash(&tables, name) : search_all(&tables, name);
    return index ? (void *)(image->bias + tables.symbols[index].st_value) : NULL;
}

/* Both lists of relocations count as one. NULL unless the one at `index` is for `name`. */
static const ElfW(Rela) * relocation_if(const struct tables *tables, size_t index, const char *name)
{
    if (index >= tables->call_count + tables->data_count)
        return NULL;
    const ElfW(Rela) *relocation = index < tables->call_count
                                       ? &tables->calls[index]
                                       : &tables->data[index - tables->call_count];
    return is_named(tables, ELF64_R_SYM(relocation->r_info), name) ? relocation : NULL;
}

/* Only the place of the last find is remembered, and it is checked, so an unload cannot mislead. */
static void *bound_address(const struct image *image, const char *name)
{
    static atomic_size_t hints[1 << HINT_BITS];
    atomic_size_t *hint = &hints[hash_word(HASH_START, image->bias) >> (64 - HINT_BITS)];
    struct tables tables;
    if (!read_tables(image, &tables))
        return NULL;
    const ElfW(Rela) *found = relocation_if(&tables, atomic_load(hint), name);
    for (size_t i = 0; !found && i < tables.call_count + tables.data_count; i++)
        if ((found = relocation_if(&tables, i, name)))
            atomic_store(hint, i);
    return found ? *(void *const *)(image->bias + found->r_offset) : NULL;
}

bool bindings_provider(const struct image *importer, const char *name, struct image *provider)
{
    const void *address = bound_address(importer, name);
    return address && image_locate(address, provider) && bindings_export(provider, name) == address;
}
