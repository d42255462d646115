/* The sections and symbols of an ELF file in memory, which may be damaged but has a whole header.
 */
#ifndef PERFD_COMPILER_ELF_FILE_H
#define PERFD_COMPILER_ELF_FILE_H

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

struct image_file {
    const char *bytes;
    size_t size;
    uint64_t identity; /* changes when the file does */
};

struct image_section {
    const char *bytes; /* NULL, and the size 0, when it is absent, damaged or compressed */
    size_t size;
    bool is_compressed;
};

struct symbol_table {
    const ElfW(Sym) * symbols;
    size_t count;
    const char *strings;
    size_t strings_size;
};

static inline bool image_file_holds(const struct image_file *file, uint64_t offset, uint64_t size)
{
    return offset <= file->size && size <= file->size - offset;
}

/* The headers of all sections; NULL, and `count` 0, when they are damaged. */
const ElfW(Shdr) * image_section_headers(const struct image_file *file, size_t *count);
const char *image_section_name(const struct image_file *file, const ElfW(Shdr) * header);
struct image_section image_section_at(const struct image_file *file, const ElfW(Shdr) * header);
struct image_section image_section(const struct image_file *file, const char *name);

/* `type` is SHT_SYMTAB or SHT_DYNSYM. Empty when it is absent or damaged. */
struct symbol_table image_symbols(const struct image_file *file, unsigned type);

static inline const char *symbol_table_name(const struct symbol_table *table, size_t index)
{
    size_t offset = table->symbols[index].st_name;
    return offset < table->strings_size ? table->strings + offset : "";
}

#endif
