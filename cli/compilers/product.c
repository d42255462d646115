#include "cli/compilers/product.h"

#include <string.h>

#include "client-lib/common/spelling.h"
#include "client-lib/compiler/link/marker.h"

/* NULL for a symbol that is in none. */
static const ElfW(Shdr) * section_of(const struct product *product, size_t symbol)
{
    size_t index = product->symbols.symbols[symbol].st_shndx;
    if (index == SHN_XINDEX && product->large_indexes)
        index = product->large_indexes[symbol];
    else if (index >= SHN_LORESERVE)
        return NULL;
    return index && index < product->section_count ? &product->sections[index] : NULL;
}

static uint64_t address_of(const struct product *product, size_t symbol)
{
    const ElfW(Shdr) *section = section_of(product, symbol);
    const bool is_placed = product->is_object && section && section->sh_flags & SHF_ALLOC;
    return product->symbols.symbols[symbol].st_value + (is_placed ? section->sh_offset : 0);
}

struct product_function *product_function_around(const struct product *product, uint64_t address)
{
    struct product_function *const *functions = (void *)product->functions->pdata;
    size_t low = 0, high = product->functions->len;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (functions[middle]->address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    struct product_function *last = low ? functions[low - 1] : NULL;
    return last && address - last->address < last->entry->st_size ? last : NULL;
}

/* Among aliases, the one that names the function at run time comes first. */
static int compare_functions(const void *first, const void *second)
{
    const struct product_function *a = *(void *const *)first, *b = *(void *const *)second;
    if (a->address != b->address)
        return a->address < b->address ? -1 : 1;
    return spelling_compare_aliases(a->entry, a->candidate.mangled, b->entry, b->candidate.mangled);
}

static GPtrArray *list_functions(const struct product *product)
{
    GPtrArray *all = g_ptr_array_new_with_free_func(g_free);
    const char *unit = NULL;
    for (size_t i = 0; i < product->symbols.count; i++) {
        const ElfW(Sym) *entry = &product->symbols.symbols[i];
        const char *name = symbol_table_name(&product->symbols, i), *slash = strrchr(name, '/');
        if (ELF64_ST_TYPE(entry->st_info) == STT_FILE)
            unit = slash ? slash + 1 : name;
        if (ELF64_ST_TYPE(entry->st_info) != STT_FUNC || !entry->st_size || !section_of(product, i))
            continue;
        const struct product_function function = {
            .candidate.mangled = name,
            .candidate.unit = ELF64_ST_BIND(entry->st_info) == STB_LOCAL ? unit : NULL,
            .entry = entry,
            .section = section_of(product, i),
            .address = address_of(product, i),
        };
        g_ptr_array_add(all, g_memdup2(&function, sizeof function));
    }
    g_ptr_array_sort(all, compare_functions);
    return all;
}

static void read_functions(struct product *product)
{
    g_autoptr(GPtrArray) all = list_functions(product);
    const struct product_function *last = NULL;
    for (guint i = 0; i < all->len; last = all->pdata[i++]) {
        const struct product_function *function = all->pdata[i];
        if (!last || last->address != function->address)
            g_ptr_array_add(product->functions, g_memdup2(function, sizeof *function));
    }
    for (size_t i = 0; i < product->symbols.count; i++) {
        if (strcmp(symbol_table_name(&product->symbols, i), FILTERED_NAME) != 0)
            continue;
        struct product_function *marked = product_function_around(product, address_of(product, i));
        if (marked)
            marked->is_marked = true;
    }
}

static void read_imports(struct product *product)
{
    for (size_t i = 0; i < product->symbols.count; i++) {
        const char *name = symbol_table_name(&product->symbols, i);
        if (product->symbols.symbols[i].st_shndx != SHN_UNDEF || !name[0])
            continue;
        struct candidate *import = g_new0(struct candidate, 1);
        import->mangled =
            g_string_chunk_insert_len(product->texts, name, (gssize)strcspn(name, "@"));
        g_ptr_array_add(product->imports, import);
    }
}

static bool calls_hooks(const struct symbol_table *table)
{
    for (size_t i = 0; i < table->count; i++)
        if (table->symbols[i].st_shndx == SHN_UNDEF &&
            g_str_has_prefix(symbol_table_name(table, i), HOOKS_PREFIX))
            return true;
    return false;
}

static bool read_tables(struct product *product)
{
    const ElfW(Ehdr) *header = (const void *)product->file.bytes;
    if (product->file.size < sizeof *header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
        header->e_ehsize != sizeof *header || header->e_ident[EI_CLASS] != ELFCLASS64)
        return false;
    product->is_object = header->e_type == ET_REL;
    product->sections = image_section_headers(&product->file, &product->section_count);
    product->symbols = image_symbols(&product->file, SHT_SYMTAB);
    const struct image_section indexes = image_section(&product->file, ".symtab_shndx");
    if (indexes.size / sizeof(uint32_t) >= product->symbols.count)
        product->large_indexes = (const void *)indexes.bytes;
    return calls_hooks(&product->symbols);
}

struct product *product_open(const char *path)
{
    struct product *product = g_new0(struct product, 1);
    product->functions = g_ptr_array_new_with_free_func(g_free);
    product->imports = g_ptr_array_new_with_free_func(g_free);
    product->texts = g_string_chunk_new(4096);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
        !g_file_get_contents(path, (char **)&product->file.bytes, &product->file.size, NULL) ||
        !read_tables(product)) {
        product_close(product);
        return NULL;
    }
    read_functions(product);
    read_imports(product);
    return product;
}

void product_close(struct product *product)
{
    g_ptr_array_unref(product->functions);
    g_ptr_array_unref(product->imports);
    g_string_chunk_free(product->texts);
    g_free((char *)product->file.bytes);
    g_free(product);
}

void product_visit_relocations(struct product *product, uint64_t flags, relocation_visitor *visit,
                               void *data)
{
    for (size_t i = 0; product->is_object && i < product->section_count; i++) {
        const ElfW(Shdr) *list = &product->sections[i];
        if (list->sh_type != SHT_RELA || list->sh_info >= product->section_count)
            continue;
        const ElfW(Shdr) *target = &product->sections[list->sh_info];
        const size_t room = image_section_at(&product->file, target).size;
        const struct image_section bytes = image_section_at(&product->file, list);
        if ((target->sh_flags & (SHF_ALLOC | flags)) != flags || room < sizeof(uint32_t))
            continue;
        const ElfW(Rela) *relocations = (const void *)bytes.bytes;
        for (size_t n = 0; n < bytes.size / sizeof *relocations; n++)
            if (relocations[n].r_offset <= room - sizeof(uint32_t) &&
                ELF64_R_SYM(relocations[n].r_info) < product->symbols.count)
                visit(product, &relocations[n], target->sh_offset + relocations[n].r_offset, data);
    }
}

/* What the tables need is a symbol plus an addend, below 4 GiB, in a little-endian field of zeros.
 */
static void relocate(struct product *product, const ElfW(Rela) * relocation, uint64_t address,
                     void *copy)
{
    const uint32_t value = (uint32_t)(address_of(product, ELF64_R_SYM(relocation->r_info)) +
                                      (uint64_t)relocation->r_addend);
    memcpy((char *)copy + address, &value, sizeof value);
}

static void note_row(uint64_t address, struct lines_source source, void *product)
{
    struct product_function *function = product_function_around(product, address);
    if (function && function->address == address)
        function->source = source;
}

size_t product_find_files(struct product *product)
{
    struct image_file file = product->file;
    g_autofree char *copy = product->is_object ? g_memdup2(file.bytes, file.size) : NULL;
    if (copy) {
        product_visit_relocations(product, 0, relocate, copy);
        file.bytes = copy;
    }
    const struct dwarf_sections sections = dwarf_sections_of(&file);
    lines_walk(&sections, note_row, product);
    size_t count = 0;
    for (guint i = 0; i < product->functions->len; i++) {
        struct product_function *function = product->functions->pdata[i];
        char path[PATH_MAX];
        if (lines_path(&sections, function->source, path)) {
            function->candidate.file = g_string_chunk_insert_const(product->texts, path);
            count++;
        }
    }
    return count;
}
