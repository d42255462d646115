/* The functions of one file, by address and by short name. Naming's lock guards all of it. */
#ifndef PERFD_COMPILER_SYMBOLS_H
#define PERFD_COMPILER_SYMBOLS_H

#include "client-lib/compiler/image.h"
#include "client-lib/core/adapter.h"

/* The first three point into the file, so they are read only while the module is loaded. */
struct symbol {
    const ElfW(Sym) * entry;
    const char *mangled;
    const char *source; /* the file name of a static function, if known; else "" */
    struct perfd_function *named;
    uint64_t short_hash;
    uint64_t parameters_hash;
    uint64_t origin; /* tells static functions of one name apart; 0 for all others */
    uint32_t source_hash;
    uint32_t next_at_address; /* indexes, plus one */
    uint32_t next_of_name;
    bool is_qualified; /* its name says where it is from */
    bool is_filtered;  /* when it was built */
};

struct symbols {
    struct symbol *list;
    uint32_t *by_address;
    uint32_t *by_name;
    uint64_t *filtered_imports; /* hashes of their symbols */
    size_t filtered_import_count;
    uint32_t count;
    uint32_t mask;
    bool has_clones;
    bool hides_system_functions;
};

bool symbols_import_hooks(const struct image_file *file);

/* Leaves `symbols` empty when there is no memory. */
void symbols_read(struct symbols *symbols, const struct image_file *file, const char *module_name);

/* Whether the filter of this file's build drops a function that is defined in another. */
bool symbols_filter_import(const struct symbols *symbols, const char *mangled);

/* The best known of the functions that start there; NULL if there is none. */
struct symbol *symbols_at(const struct symbols *symbols, uintptr_t address);

/* A version of a target_clones function gives its hooks the address of a stub, which has no symbol.
 * This is the version whose code holds `address`; NULL if there is none. */
struct symbol *symbols_clone_around(const struct symbols *symbols, uintptr_t address);

/* The next symbol with this short name after `previous`, or the first after NULL. */
const struct symbol *symbols_named(const struct symbols *symbols, uint64_t short_hash,
                                   const struct symbol *previous);

#endif
