#include "client-lib/compiler/elf_file.h"

#include <string.h>

static bool holds_table(const struct image_file *file, uint64_t offset, uint64_t size)
{
    return offset % _Alignof(ElfW(Sym)) == 0 && image_file_holds(file, offset, size);
}

/* Numbers too large for the file's header are in that of the first section. */
const ElfW(Shdr) * image_section_headers(const struct image_file *file, size_t *count)
{
    const ElfW(Ehdr) *header = (const void *)file->bytes;
    *count = 0;
    if (!header->e_shoff || !holds_table(file, header->e_shoff, sizeof(ElfW(Shdr))))
        return NULL;
    const ElfW(Shdr) *sections = (const void *)(file->bytes + header->e_shoff);
    const size_t stated = header->e_shnum ? header->e_shnum : (uint32_t)sections->sh_size;
    if (!image_file_holds(file, header->e_shoff, stated * sizeof *sections))
        return NULL;
    *count = stated;
    return sections;
}

struct image_section image_section_at(const struct image_file *file, const ElfW(Shdr) * header)
{
    if (header->sh_flags & SHF_COMPRESSED)
        return (struct image_section){.is_compressed = true};
    if (header->sh_type == SHT_NOBITS ||
        !image_file_holds(file, header->sh_offset, header->sh_size))
        return (struct image_section){0};
    return (struct image_section){file->bytes + header->sh_offset, header->sh_size, false};
}

const char *image_section_name(const struct image_file *file, const ElfW(Shdr) * header)
{
    size_t count, index = ((const ElfW(Ehdr) *)(const void *)file->bytes)->e_shstrndx;
    const ElfW(Shdr) *sections = image_section_headers(file, &count);
    if (count && index == SHN_XINDEX)
        index = sections->sh_link;
    if (index >= count)
        return "";
    const struct image_section names = image_section_at(file, &sections[index]);
    bool is_whole = header->sh_name < names.size && names.bytes[names.size - 1] == '\0';
    return is_whole ? names.bytes + header->sh_name : "";
}

struct image_section image_section(const struct image_file *file, const char *name)
{
    size_t count;
    const ElfW(Shdr) *sections = image_section_headers(file, &count);
    for (size_t i = 0; i < count; i++) {
        const char *found = image_section_name(file, &sections[i]);
        if (strcmp(found, name) == 0)
            return image_section_at(file, &sections[i]);
        if (strncmp(found, ".z", 2) == 0 && strcmp(found + 2, name + 1) == 0)
            return (struct image_section){.is_compressed = true};
    }
    return (struct image_section){0};
}

struct symbol_table image_symbols(const struct image_file *file, unsigned type)
{
    size_t count;
    const ElfW(Shdr) *sections = image_section_headers(file, &count);
    for (size_t i = 0; i < count; i++) {
        const ElfW(Shdr) *table = &sections[i];
        if (table->sh_type != type || table->sh_link >= count)
            continue;
        const ElfW(Shdr) *strings = &sections[table->sh_link];
        if (holds_table(file, table->sh_offset, table->sh_size) && strings->sh_size > 0 &&
            image_file_holds(file, strings->sh_offset, strings->sh_size) &&
            file->bytes[strings->sh_offset + strings->sh_size - 1] == '\0')
            return (struct symbol_table){(const void *)(file->bytes + table->sh_offset),
                                         table->sh_size / sizeof(ElfW(Sym)),
                                         file->bytes + strings->sh_offset, strings->sh_size};
    }
    return (struct symbol_table){0};
}
