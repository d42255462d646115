/* This uses libdw and libelf but not libdwfl, whose search for debug files may use the network. */
#include "cli/symbols/module.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#include <glib.h>
#include <stdbool.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/compare.h"

#define DEBUG_ROOT "/usr/lib/debug"

/* The addresses of a function, or some of a compilation unit's. */
struct extent {
    uint64_t start;
    uint64_t size;
    unsigned merit; /* decides between several names for one address */
    const char *symbol;
    Dwarf_Off unit;
};

struct module {
    Elf *main;
    Elf *debug;
    Dwarf *dwarf;
    GArray *functions; /* struct extent, sorted */
    GArray *units;     /* the same; NULL until a line is asked for */
    GArray *starts;    /* of functions, with a symbol or not; NULL until asked for */
};

static bool has_build_id(Elf *elf, const char *wanted)
{
    const void *bytes = NULL;
    ssize_t length = dwelf_elf_gnu_build_id(elf, &bytes);
    g_autoptr(GString) hex = g_string_new(NULL);
    for (ssize_t i = 0; i < length; i++)
        g_string_append_printf(hex, "%02x", ((const unsigned char *)bytes)[i]);
    return g_ascii_strcasecmp(hex->str, wanted) == 0;
}

int open_plain_file(const char *path)
{
    struct stat status;
    const int place = open(path, O_PATH | O_CLOEXEC);
    if (place < 0)
        return -1;
    g_autofree char *same = g_strdup_printf("/proc/self/fd/%d", place);
    const bool is_plain = fstat(place, &status) == 0 && S_ISREG(status.st_mode);
    const int fd = is_plain ? open(same, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    close(place);
    return fd;
}

static Elf *open_elf(const char *path, const char *build_id)
{
    int fd = open_plain_file(path);
    if (fd < 0)
        return NULL;
    Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    bool fits = elf && elf_kind(elf) == ELF_K_ELF && has_build_id(elf, build_id) &&
                elf_cntl(elf, ELF_C_FDREAD) == 0;
    if (!fits)
        g_clear_pointer(&elf, elf_end);
    close(fd);
    return elf;
}

/* The places where GDB looks. A debug file counts only if a build id ties it to the module. */
static Elf *open_debug_file(Elf *main, const char *path, const char *build_id)
{
    size_t digits = strspn(build_id, "0123456789abcdef");
    if (digits < 3 || build_id[digits])
        return NULL;
    g_autofree char *by_id =
        g_strdup_printf(DEBUG_ROOT "/.build-id/%.2s/%s.debug", build_id, build_id + 2);
    Elf *debug = open_elf(by_id, build_id);

    static const char *const places[][2] = {{"", ""}, {"", "/.debug"}, {DEBUG_ROOT, ""}};
    GElf_Word checksum;
    const char *link = main ? dwelf_elf_gnu_debuglink(main, &checksum) : NULL;
    g_autofree char *dir = g_path_get_dirname(path);
    for (size_t i = 0; link && !debug && i < G_N_ELEMENTS(places); i++) {
        g_autofree char *by_link = g_strconcat(places[i][0], dir, places[i][1], "/", link, NULL);
        if (strcmp(by_link, path) != 0)
            debug = open_elf(by_link, build_id);
    }
    return debug;
}

/* "write" is a better name than "__libc_write", and an exported one better than a local one. */
static unsigned merit_of(const GElf_Sym *symbol, const char *name)
{
    unsigned underscores = g_str_has_prefix(name, "_Z") ? 0 : MIN(strspn(name, "_"), 3);
    int binding = GELF_ST_BIND(symbol->st_info);
    return (3 - underscores) * 3 + (binding != STB_LOCAL) + (binding == STB_GLOBAL);
}

static void add_symbol_table(GArray *functions, Elf *elf, Elf_Scn *section, size_t names)
{
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Sym symbol;
    for (int index = 0; data && gelf_getsym(data, index, &symbol); index++) {
        int type = GELF_ST_TYPE(symbol.st_info);
        if ((type != STT_FUNC && type != STT_GNU_IFUNC) || symbol.st_shndx == SHN_UNDEF)
            continue;
        const char *name = elf_strptr(elf, names, symbol.st_name);
        if (!name || !*name || symbol.st_size == 0)
            continue;
        struct extent extent = {symbol.st_value, symbol.st_size, merit_of(&symbol, name), name, 0};
        g_array_append_val(functions, extent);
    }
}

static void add_functions(GArray *functions, Elf *elf)
{
    for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) &&
            (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM))
            add_symbol_table(functions, elf, section, header.sh_link);
    }
}

/* From the units themselves, since Clang writes no .debug_aranges. */
static void add_units(GArray *units, Dwarf *dwarf)
{
    Dwarf_CU *unit = NULL;
    Dwarf_Die die;
    while (dwarf && dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL) == 0) {
        Dwarf_Addr base, start, end;
        for (ptrdiff_t at = 0; (at = dwarf_ranges(&die, at, &base, &start, &end)) > 0;) {
            struct extent extent = {start, end - start, .unit = dwarf_dieoffset(&die)};
            /* The linker leaves the code that it discarded at address 0. */
            if (start != 0 && end > start)
                g_array_append_val(units, extent);
        }
    }
}

static int compare_extents(const void *left, const void *right)
{
    const struct extent *a = left, *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return COMPARE(a->merit, b->merit);
}

struct module *module_open(const char *path, const char *build_id)
{
    elf_version(EV_CURRENT);
    struct module *module = g_new0(struct module, 1);
    module->main = open_elf(path, build_id);
    module->debug = open_debug_file(module->main, path, build_id);

    module->functions = g_array_new(FALSE, FALSE, sizeof(struct extent));
    add_functions(module->functions, module->debug);
    add_functions(module->functions, module->main);
    g_array_sort(module->functions, compare_extents);
    return module;
}

void module_close(struct module *module)
{
    g_array_unref(module->functions);
    g_clear_pointer(&module->units, g_array_unref);
    g_clear_pointer(&module->starts, g_array_unref);
    dwarf_end(module->dwarf);
    elf_end(module->debug);
    elf_end(module->main);
    g_free(module);
}

static const struct extent *extent_at(const GArray *extents, uint64_t address)
{
    guint low = 0, high = extents->len;
    while (low < high) {
        guint middle = low + (high - low) / 2;
        if (g_array_index(extents, struct extent, middle).start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    const struct extent *last = low ? &g_array_index(extents, struct extent, low - 1) : NULL;
    return last && address - last->start < last->size ? last : NULL;
}

const char *module_symbol_at(const struct module *module, uint64_t address)
{
    const struct extent *function = extent_at(module->functions, address);
    return function ? function->symbol : NULL;
}

/* The words of .eh_frame_hdr, if it has the one form that linkers write: the encodings, a pointer,
 * a count, and for each function its start and its entry, both relative to `*base`. */
static const Elf_Data *unwind_index(Elf *elf, uint64_t *base)
{
    static const uint8_t form[] = {1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
                                   DW_EH_PE_datarel | DW_EH_PE_sdata4};
    GElf_Phdr segment;
    for (int index = 0; elf && gelf_getphdr(elf, index, &segment); index++) {
        if (segment.p_type != PT_GNU_EH_FRAME)
            continue;
        Elf_Data *data =
            elf_getdata_rawchunk(elf, (int64_t)segment.p_offset, segment.p_filesz, ELF_T_WORD);
        *base = segment.p_vaddr;
        bool fits = data && data->d_size >= sizeof form;
        return fits && memcmp(data->d_buf, form, sizeof form) == 0 ? data : NULL;
    }
    return NULL;
}

static GArray *list_starts(Elf *elf)
{
    GArray *starts = g_array_new(FALSE, FALSE, sizeof(struct extent));
    uint64_t base = 0;
    const Elf_Data *index = unwind_index(elf, &base);
    for (size_t word = 3; index && word < index->d_size / sizeof(int32_t); word += 2) {
        struct extent extent = {base + (uint64_t)((const int32_t *)index->d_buf)[word],
                                .size = UINT64_MAX};
        g_array_append_val(starts, extent);
    }
    return starts;
}

uint64_t module_function_start(struct module *module, uint64_t address)
{
    if (!module->starts)
        module->starts = list_starts(module->main);
    const struct extent *function = extent_at(module->starts, address);
    return function ? function->start : 0;
}

static char *source_path(Dwarf_Die *unit, const char *file)
{
    Dwarf_Attribute attribute;
    const char *dir = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    return dir && g_path_is_absolute(dir) ? g_canonicalize_filename(file, dir) : g_strdup(file);
}

static void read_units(struct module *module)
{
    if (module->debug)
        module->dwarf = dwarf_begin_elf(module->debug, DWARF_C_READ, NULL);
    if (module->main && !module->dwarf)
        module->dwarf = dwarf_begin_elf(module->main, DWARF_C_READ, NULL);
    module->units = g_array_new(FALSE, FALSE, sizeof(struct extent));
    add_units(module->units, module->dwarf);
    g_array_sort(module->units, compare_extents);
}

char *module_line_at(struct module *module, uint64_t address, uint32_t *line)
{
    if (!module->units)
        read_units(module);
    *line = 0;
    const struct extent *extent = extent_at(module->units, address);
    Dwarf_Die unit;
    if (!extent || !dwarf_offdie(module->dwarf, extent->unit, &unit))
        return NULL;
    Dwarf_Line *row = dwarf_getsrc_die(&unit, address);
    const char *file = row ? dwarf_linesrc(row, NULL, NULL) : NULL;
    int number = 0;
    if (!file || dwarf_lineno(row, &number) != 0 || number <= 0)
        return NULL;
    *line = (uint32_t)number;
    return source_path(&unit, file);
}
