#include "client-lib/compiler/symbols.h"

#include "client-lib/common/hash.h"
#include "client-lib/common/spelling.h"
#include "client-lib/compiler/link/marker.h"

#define ENTER_HOOK "__cyg_profile_func_enter"
#define SYMBOLS_MAX (1u << 28)

bool symbols_import_hooks(const struct image_file *file)
{
    const struct symbol_table table = image_symbols(file, SHT_DYNSYM);
    for (size_t i = 0; i < table.count; i++)
        if (table.symbols[i].st_shndx == SHN_UNDEF &&
            strcmp(symbol_table_name(&table, i), ENTER_HOOK) == 0)
            return true;
    return false;
}

/* An imported function has an address here when an executable that is not PIE has taken it. */
static bool is_function(const ElfW(Sym) * entry, bool only_imported)
{
    return ELF64_ST_TYPE(entry->st_info) == STT_FUNC && entry->st_value &&
           (!only_imported || entry->st_shndx == SHN_UNDEF);
}

static size_t count_functions(const struct symbol_table *table, bool only_imported)
{
    size_t count = 0;
    for (size_t i = 0; i < table->count; i++)
        count += is_function(&table->symbols[i], only_imported);
    return count;
}

static uint32_t *address_bucket(const struct symbols *symbols, uintptr_t address)
{
    return &symbols->by_address[hash_word(HASH_START, address) >> 32 & symbols->mask];
}

static uint32_t *name_bucket(const struct symbols *symbols, uint64_t short_hash)
{
    return &symbols->by_name[short_hash >> 24 & symbols->mask];
}

/* The source file whose local symbols are being read. */
struct unit {
    const char *name;
    uint64_t hash; /* also of its module and its place in it, as file names come without folders */
};

static void add(struct symbols *symbols, const ElfW(Sym) * entry, const char *mangled,
                const struct unit *unit)
{
    struct spelling spelling;
    struct symbol *symbol = &symbols->list[symbols->count++];
    const char *serial = spelling_serial(mangled);
    /* Linkers make hidden functions local too, but they are one function in all files. */
    bool is_static = ELF64_ST_BIND(entry->st_info) == STB_LOCAL &&
                     ELF64_ST_VISIBILITY(entry->st_other) == STV_DEFAULT && unit->name[0];
    symbol->entry = entry;
    symbol->mangled = mangled;
    symbol->source = is_static ? unit->name : "";
    symbol->source_hash = (uint32_t)hash_text(HASH_START, symbol->source);
    symbol->origin = is_static || serial[0] ? hash_text(unit->hash, serial) : 0;
    symbol->short_hash = hash_text(HASH_START, spell(mangled, SPELLING_SHORT, &spelling));
    symbol->parameters_hash = hash_text(HASH_START, spell(mangled, SPELLING_PARAMETERS, &spelling));

    uint32_t *at_address = address_bucket(symbols, entry->st_value);
    uint32_t *of_name = name_bucket(symbols, symbol->short_hash);
    symbol->next_at_address = *at_address;
    symbol->next_of_name = *of_name;
    *at_address = *of_name = symbols->count;
}

/* It chooses among the versions of a target_clones function, and is no rival for their name. */
static bool is_resolver(const char *name)
{
    const char *suffix = strrchr(name, '.');
    return suffix && strcmp(suffix, ".resolver") == 0;
}

static void add_table(struct symbols *symbols, const struct symbol_table *table, bool only_imported,
                      const char *module_name)
{
    struct unit unit = {"", hash_text(HASH_START, module_name)};
    for (size_t i = 0; i < table->count; i++) {
        const ElfW(Sym) *entry = &table->symbols[i];
        const char *name = symbol_table_name(table, i);
        if (ELF64_ST_TYPE(entry->st_info) == STT_FILE) {
            const char *slash = strrchr(name, '/');
            unit = (struct unit){slash ? slash + 1 : name, hash_text(unit.hash, name)};
        } else if (is_function(entry, only_imported) && is_resolver(name)) {
            symbols->has_clones = true;
        } else if (is_function(entry, only_imported) && name[0]) {
            add(symbols, entry, name, &unit);
        } else if (strcmp(name, MARKER_NAME) == 0) {
            symbols->hides_system_functions = true;
        }
    }
}

static void note_filtered(struct symbols *symbols, const struct symbol_table *table)
{
    for (size_t i = 0; i < table->count; i++) {
        if (ELF64_ST_TYPE(table->symbols[i].st_info) != STT_NOTYPE ||
            strcmp(symbol_table_name(table, i), FILTERED_NAME) != 0)
            continue;
        struct symbol *symbol = symbols_at(symbols, table->symbols[i].st_value);
        if (symbol)
            symbol->is_filtered = true;
    }
}

static uint64_t hash_unversioned(const char *mangled)
{
    return hash_bytes(HASH_START, mangled, strcspn(mangled, "@"));
}

/* Without `hashes`, it only counts. */
static size_t list_filtered_imports(const struct symbol_table *table, uint64_t *hashes)
{
    size_t count = 0;
    for (size_t i = 0; i < table->count; i++) {
        const char *name = symbol_table_name(table, i);
        if (table->symbols[i].st_shndx != SHN_ABS ||
            strncmp(name, FILTERED_IMPORT, strlen(FILTERED_IMPORT)) != 0)
            continue;
        if (hashes)
            hashes[count] = hash_unversioned(name + strlen(FILTERED_IMPORT));
        count++;
    }
    return count;
}

static void note_filtered_imports(struct symbols *symbols, const struct symbol_table *table)
{
    const size_t count = list_filtered_imports(table, NULL);
    if (count && (symbols->filtered_imports = perfd_allocate_if_spare(count * sizeof(uint64_t))))
        symbols->filtered_import_count = list_filtered_imports(table, symbols->filtered_imports);
}

bool symbols_filter_import(const struct symbols *symbols, const char *mangled)
{
    const uint64_t hash = hash_unversioned(mangled);
    for (size_t i = 0; i < symbols->filtered_import_count; i++)
        if (symbols->filtered_imports[i] == hash)
            return true;
    return false;
}

void symbols_read(struct symbols *symbols, const struct image_file *file, const char *module_name)
{
    const struct symbol_table all = image_symbols(file, SHT_SYMTAB);
    const struct symbol_table dynamic = image_symbols(file, SHT_DYNSYM);
    size_t count = count_functions(&all, false) + count_functions(&dynamic, all.count > 0);
    size_t buckets = 2;
    while (buckets < count)
        buckets *= 2;
    size_t bytes = count * sizeof(struct symbol) + 2 * buckets * sizeof(uint32_t);
    if (count > SYMBOLS_MAX || !(symbols->list = perfd_allocate_if_spare(bytes))) {
        perfd_warn("no-room-for-symbols",
                   "the functions of %.200s are shown by offset, as their names need %zu KiB; "
                   "raise PERFD_MEMORY",
                   module_name, bytes / 1024 + 1);
        return;
    }
    symbols->by_address = (uint32_t *)(symbols->list + count);
    symbols->by_name = symbols->by_address + buckets;
    symbols->mask = (uint32_t)buckets - 1;
    add_table(symbols, &all, false, module_name);
    add_table(symbols, &dynamic, all.count > 0, module_name);
    note_filtered(symbols, &all);
    note_filtered_imports(symbols, &all);
}

struct symbol *symbols_at(const struct symbols *symbols, uintptr_t address)
{
    struct symbol *best = NULL;
    for (uint32_t at = symbols->count ? *address_bucket(symbols, address) : 0; at;) {
        struct symbol *symbol = &symbols->list[at - 1];
        if (symbol->entry->st_value == address &&
            (!best || spelling_compare_aliases(symbol->entry, symbol->mangled, best->entry,
                                               best->mangled) <= 0))
            best = symbol;
        at = symbol->next_at_address;
    }
    return best;
}

struct symbol *symbols_clone_around(const struct symbols *symbols, uintptr_t address)
{
    for (uint32_t i = 0; symbols->has_clones && i < symbols->count; i++) {
        struct symbol *symbol = &symbols->list[i];
        if (address - symbol->entry->st_value < symbol->entry->st_size &&
            strchr(symbol->mangled, '.'))
            return symbol;
    }
    return NULL;
}

const struct symbol *symbols_named(const struct symbols *symbols, uint64_t short_hash,
                                   const struct symbol *previous)
{
    if (!symbols->count)
        return NULL;
    uint32_t at = previous ? previous->next_of_name : *name_bucket(symbols, short_hash);
    while (at && symbols->list[at - 1].short_hash != short_hash)
        at = symbols->list[at - 1].next_of_name;
    return at ? &symbols->list[at - 1] : NULL;
}
