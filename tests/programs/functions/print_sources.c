/* Prints the address and source file of each function of an ELF file, as the adapter finds them.
 * With a count, it first reads that many damaged copies of the debug information.
 * Usage: print_sources FILE [COUNT] */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "client-lib/compiler/lines.h"

static uint64_t *starts;
static size_t start_count;

static int compare(const void *first, const void *second)
{
    const uint64_t a = *(const uint64_t *)first, b = *(const uint64_t *)second;
    return (a > b) - (a < b);
}

static void print_row(uint64_t address, struct lines_source source, void *sections)
{
    char path[PATH_MAX];
    if (bsearch(&address, starts, start_count, sizeof *starts, compare) &&
        lines_path(sections, source, path))
        printf("%" PRIx64 " %s\n", address, path);
}

static void read_row(uint64_t address, struct lines_source source, void *sections)
{
    char path[PATH_MAX];
    if (address % 8 == 0)
        lines_path(sections, source, path);
}

static size_t draw(size_t limit)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (size_t)(state >> 33) % limit;
}

/* Each section has a block of its own, so that AddressSanitizer sees a read past it. */
static void read_damaged(struct dwarf_sections sections)
{
    struct image_section *all[] = {&sections.info, &sections.abbrev,   &sections.line,
                                   &sections.str,  &sections.line_str, &sections.str_offsets};
    char *copies[sizeof all / sizeof *all] = {0};
    for (size_t i = 0; i < sizeof all / sizeof *all; i++) {
        if (!all[i]->size)
            continue;
        const size_t size = draw(8) ? all[i]->size : 1 + draw(all[i]->size);
        copies[i] = memcpy(malloc(size), all[i]->bytes, size);
        for (size_t n = draw(3); n > 0; n--)
            copies[i][draw(draw(2) && size > 64 ? 64 : size)] = (char)(draw(2) ? draw(256) : 255);
        *all[i] = (struct image_section){copies[i], size, false};
    }
    lines_walk(&sections, read_row, &sections);
    for (size_t i = 0; i < sizeof all / sizeof *all; i++)
        free(copies[i]);
}

static struct image_file read_file(const char *path)
{
    FILE *in = fopen(path, "rb");
    if (!in || fseek(in, 0, SEEK_END) != 0)
        exit(1);
    const size_t size = (size_t)ftell(in);
    char *bytes = malloc(size);
    if (fseek(in, 0, SEEK_SET) != 0 || fread(bytes, 1, size, in) != size)
        exit(1);
    fclose(in);
    return (struct image_file){bytes, size, 0};
}

int main(int argc, char **argv)
{
    const struct image_file file = read_file(argv[1]);
    const struct symbol_table table = image_symbols(&file, SHT_SYMTAB);
    struct dwarf_sections sections = dwarf_sections_of(&file);
    starts = calloc(table.count + 1, sizeof *starts);
    for (size_t i = 0; i < table.count; i++)
        if (ELF64_ST_TYPE(table.symbols[i].st_info) == STT_FUNC)
            starts[start_count++] = table.symbols[i].st_value;
    qsort(starts, start_count, sizeof *starts, compare);
    for (long n = argc > 2 ? strtol(argv[2], NULL, 10) : 0; n > 0; n--)
        read_damaged(sections);
    lines_walk(&sections, print_row, &sections);
    free((char *)file.bytes);
    return 0;
}
