#include "client-lib/openmp/imports.h"

#include <string.h>

#include "client-lib/common/objects.h"

#define VERSION_INDEX_MASK 0x7fff

static const void *after(const void *start, size_t bytes)
{
    return bytes ? (const char *)start + bytes : NULL;
}

static const char *version_named(const ElfW(Verneed) * need, const char *strings, unsigned index)
{
    for (const ElfW(Vernaux) *at = after(need, need->vn_aux); at; at = after(at, at->vna_next))
        if (at->vna_other == (index & VERSION_INDEX_MASK))
            return strings + at->vna_name;
    return NULL;
}

void imports_visit(const struct loaded *loaded, const char *soname,
                   void (*visit)(const struct import *import, void *context), void *context)
{
    struct object object;
    struct dynamic tables;
    if (!object_of(loaded->map->l_ld, &object) || !object_dynamic(&object, &tables) ||
        !tables.versions)
        return;
    const ElfW(Verneed) *need = tables.version_needs;
    while (need && strcmp(tables.strings + need->vn_file, soname) != 0)
        need = after(need, need->vn_next);
    for (size_t i = 0; need && i < tables.call_bytes / sizeof *tables.calls; i++) {
        const size_t index = ELF64_R_SYM(tables.calls[i].r_info);
        const struct import import = {loaded->name, tables.strings + tables.symbols[index].st_name,
                                      version_named(need, tables.strings, tables.versions[index])};
        if (import.version)
            visit(&import, context);
    }
}
