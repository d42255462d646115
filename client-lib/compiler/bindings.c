#include "client-lib/compiler/bindings.h"

#include <stdatomic.h>

#include "client-lib/common/hash.h"
#include "client-lib/common/lookup.h"

#define HINT_BITS 6

static bool read_tables(const struct image *image, struct dynamic *tables)
{
    const struct object object = {.base = image->bias,
                                  .headers = image->segments,
                                  .header_count = (unsigned)image->segment_count};
    return object_dynamic(&object, tables);
}

static bool is_exported_function(const struct dynamic *tables, uint32_t index, const void *unused)
{
    (void)unused;
    return ELF64_ST_TYPE(tables->symbols[index].st_info) == STT_FUNC &&
           !(tables->versions && tables->versions[index] & VERSION_HIDDEN);
}

void *bindings_export(const struct image *image, const char *name)
{
    struct dynamic tables;
    if (!read_tables(image, &tables))
        return NULL;
    const ElfW(Sym) *symbol =
        lookup_symbol(&tables, (struct lookup){.name = name, .accepts = is_exported_function});
    return symbol ? (void *)(image->bias + symbol->st_value) : NULL;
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
    return symbol_is_named(tables, ELF64_R_SYM(relocation->r_info), name) ? relocation : NULL;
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
