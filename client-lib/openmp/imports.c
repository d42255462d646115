#include "client-lib/openmp/imports.h"

#include <string.h>

#define VERSION_INDEX_MASK 0x7fff

static ElfW(Addr) value_of(const struct link_map *map, ElfW(Sxword) tag)
{
    for (const ElfW(Dyn) *entry = map->l_ld; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_ptr;
    return 0;
}

/* The loader relocates some entries of the dynamic section and not others. */
static const void *table_of(const struct link_map *map, ElfW(Sxword) tag)
{
    ElfW(Addr) address = value_of(map, tag);
    return (const void *)(address && address < map->l_addr ? address + map->l_addr : address);
}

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
    const struct link_map *map = loaded->map;
    const char *strings = table_of(map, DT_STRTAB);
    const ElfW(Sym) *symbols = table_of(map, DT_SYMTAB);
    const ElfW(Half) *versions = table_of(map, DT_VERSYM);
    const ElfW(Rela) *calls = table_of(map, DT_JMPREL);
    const ElfW(Verneed) *need = table_of(map, DT_VERNEED);
    if (!strings || !symbols || !versions || !calls || value_of(map, DT_PLTREL) != DT_RELA)
        return;
    while (need && strcmp(strings + need->vn_file, soname) != 0)
        need = after(need, need->vn_next);
    const size_t count = need ? value_of(map, DT_PLTRELSZ) / sizeof *calls : 0;
    for (size_t i = 0; i < count; i++) {
        const size_t index = ELF64_R_SYM(calls[i].r_info);
        const struct import import = {loaded->name, strings + symbols[index].st_name,
                                      version_named(need, strings, versions[index])};
        if (import.version)
            visit(&import, context);
    }
}
