/* An object, program or library that a compiler has just written, read into memory. */
#ifndef PERFD_COMPILERS_PRODUCT_H
#define PERFD_COMPILERS_PRODUCT_H

#include "cli/compilers/verdicts.h"
#include "client-lib/compiler/lines.h"

#define HOOKS_PREFIX "__cyg_profile_func_"

/* In an object, whose sections have no addresses yet, offsets in the file stand for them. */
struct product_function {
    struct candidate candidate; /* first, so that the list serves verdicts_give */
    const ElfW(Sym) * entry;
    const ElfW(Shdr) * section;
    uint64_t address;
    struct lines_source source;
    bool is_marked;
};

struct product {
    struct image_file file; /* a private copy, which may be changed */
    const ElfW(Shdr) * sections;
    size_t section_count;
    struct symbol_table symbols;
    const uint32_t *large_indexes; /* of the symbols' sections; mostly NULL */
    bool is_object;
    GPtrArray *functions; /* one for each address, ascending */
    GPtrArray *imports;   /* candidates: the undefined symbols, which may be of inlined functions */
    GStringChunk *texts;
};

/* NULL unless it is an ELF file of this machine's kind that has symbols and calls the hooks. */
struct product *product_open(const char *path);
void product_close(struct product *product);

/* Fills the candidates' files, and returns how many have one. */
size_t product_find_files(struct product *product);

/* The function that holds `address`, or NULL. */
struct product_function *product_function_around(const struct product *product, uint64_t address);

/* Calls `visit` for the relocations of an object's sections that have all of `flags`, or that are
 * not loaded if it is 0. `address` lies in the file, with room for 4 bytes. */
typedef void relocation_visitor(struct product *product, const ElfW(Rela) * relocation,
                                uint64_t address, void *data);
void product_visit_relocations(struct product *product, uint64_t flags, relocation_visitor *visit,
                               void *data);

#endif
