/* The symbols and line tables of a program, which the compiler adapter reads in place. */
#include "client-lib/compiler/lines.h"
#include "tests/fuzz/client/targets.h"

struct walk {
    struct dwarf_sections sections;
    unsigned paths;
};

static void read_row(uint64_t address G_GNUC_UNUSED, struct lines_source source, void *data)
{
    struct walk *walk = data;
    char path[PATH_MAX];
    walk->paths += lines_path(&walk->sections, source, path);
}

bool fuzz_elf(struct input input)
{
    if (input.size < sizeof(ElfW(Ehdr)))
        return false;
    const struct image_file file = {input.bytes, input.size, 0};
    const struct symbol_table table = image_symbols(&file, SHT_SYMTAB);
    size_t name_bytes = 0;
    for (size_t i = 0; i < table.count; i++)
        name_bytes += strlen(symbol_table_name(&table, i));
    struct walk walk = {dwarf_sections_of(&file), 0};
    lines_walk(&walk.sections, read_row, &walk);
    return name_bytes && walk.paths;
}
