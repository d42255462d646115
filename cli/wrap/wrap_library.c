#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

#include "cli/wrap/wrap.h"

#if defined(__x86_64__)
#define OWN_MACHINE EM_X86_64
#else
#define OWN_MACHINE EM_AARCH64
#endif

#define VERSION_HIDDEN 0x8000

struct section {
    Elf_Data *data; /* NULL when there is no such section */
    size_t strings;
};

static struct section section_of_type(Elf *elf, GElf_Word type)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type == type)
            return (struct section){elf_getdata(section, NULL), header.sh_link};
    return (struct section){0};
}

static const char *version_name(Elf *elf, struct section names, GElf_Versym index)
{
    GElf_Verdef version;
    GElf_Verdaux name;
    for (int at = 0; index > VER_NDX_GLOBAL && gelf_getverdef(names.data, at, &version);
         at += (int)version.vd_next) {
        if (version.vd_ndx == index && gelf_getverdaux(names.data, at + (int)version.vd_aux, &name))
            return elf_strptr(elf, names.strings, name.vda_name);
        if (!version.vd_next)
            break;
    }
    return NULL;
}

static bool is_exported_function(const GElf_Sym *symbol)
{
    const int type = GELF_ST_TYPE(symbol->st_info);
    return symbol->st_shndx != SHN_UNDEF && GELF_ST_BIND(symbol->st_info) != STB_LOCAL &&
           (type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_NOTYPE);
}

/* Older versions of a function are left out: the header does not describe them. */
static GHashTable *read_functions(Elf *elf)
{
    const struct section symbols = section_of_type(elf, SHT_DYNSYM);
    const struct section versions = section_of_type(elf, SHT_GNU_versym);
    const struct section names = section_of_type(elf, SHT_GNU_verdef);
    GHashTable *functions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(symbols.data, i, &symbol); i++) {
        const char *name = elf_strptr(elf, symbols.strings, symbol.st_name);
        GElf_Versym version = 0;
        gelf_getversym(versions.data, i, &version);
        if (name && is_exported_function(&symbol) && !(version & VERSION_HIDDEN))
            g_hash_table_insert(functions, g_strdup(name),
                                g_strdup(version_name(elf, names, version)));
    }
    return functions;
}

/* Without its version numbers, so that the wrapper also serves the next release. */
static char *read_stem(Elf *elf, const char *path)
{
    const struct section dynamic = section_of_type(elf, SHT_DYNAMIC);
    const char *soname = NULL;
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(dynamic.data, i, &entry); i++)
        if (entry.d_tag == DT_SONAME)
            soname = elf_strptr(elf, dynamic.strings, entry.d_un.d_val);
    char *stem = g_path_get_basename(soname ? soname : path);
    char *suffix = g_strrstr(stem, ".so");
    if (suffix && suffix != stem)
        *suffix = '\0';
    return stem;
}

static const char *fault_of(Elf *elf)
{
    GElf_Ehdr header;
    if (elf_kind(elf) == ELF_K_AR)
        return "a static library, and only calls into shared ones can be wrapped";
    if (!gelf_getehdr(elf, &header) || header.e_type != ET_DYN)
        return "not a shared library";
    if (header.e_machine != OWN_MACHINE || gelf_getclass(elf) != ELFCLASS64)
        return "built for another kind of machine";
    return section_of_type(elf, SHT_DYNSYM).data ? NULL : "damaged, or has no table of symbols";
}

static struct library *read_library(const char *path, struct error *err)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0) {
        error_set(err, ERROR_NOT_FOUND, "cannot read library %s: %s", path, g_strerror(errno));
        return NULL;
    }
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
    const char *fault = fault_of(elf);
    struct library *library = fault ? NULL : g_new(struct library, 1);
    if (library)
        *library = (struct library){g_canonicalize_filename(path, NULL), read_stem(elf, path),
                                    read_functions(elf)};
    else
        error_set(err, ERROR_INVALID, "library %s is %s", path, fault);
    elf_end(elf);
    close(fd);
    return library;
}

static void add_directory(GPtrArray *directories, const char *directory)
{
    if (directory[0] &&
        !g_ptr_array_find_with_equal_func(directories, directory, g_str_equal, NULL))
        g_ptr_array_add(directories, g_strdup(directory));
}

static void add_from_variable(GPtrArray *directories, const char *variable)
{
    g_auto(GStrv) parts = g_strsplit(g_getenv(variable) ? g_getenv(variable) : "", ":", -1);
    for (GStrv part = parts; *part; part++)
        add_directory(directories, *part);
}

static void add_from_loader_cache(GPtrArray *directories)
{
    g_autofree char *listing = wrap_run_tool((char *[]){"/sbin/ldconfig", "-p", NULL}, NULL, NULL);
    g_auto(GStrv) lines = g_strsplit(listing ? listing : "", "\n", -1);
    for (GStrv line = lines; *line; line++) {
        const char *arrow = strstr(*line, " => ");
        g_autofree char *directory = arrow ? g_path_get_dirname(arrow + strlen(" => ")) : NULL;
        if (directory)
            add_directory(directories, directory);
    }
}

static GPtrArray *search_path(char **chosen)
{
    GPtrArray *directories = g_ptr_array_new_with_free_func(g_free);
    for (; chosen && *chosen; chosen++)
        add_directory(directories, *chosen);
    add_from_variable(directories, "LD_LIBRARY_PATH");
    add_from_variable(directories, "LIBRARY_PATH");
    add_from_loader_cache(directories);
    add_directory(directories, "/usr/local/lib");
    add_directory(directories, ".");
    return directories;
}

static struct library *try_file(const char *directory, const char *file, struct error *err)
{
    g_autofree char *path = g_build_filename(directory, file, NULL);
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) ? read_library(path, err) : NULL;
}

/* libm.so is a linker script, and without a development package there is only libz.so.1. */
static struct library *try_directory(const char *directory, const char *file, struct error *err)
{
    struct library *library = try_file(directory, file, err);
    g_autoptr(GDir) listing = library ? NULL : g_dir_open(directory, 0, NULL);
    g_autofree char *prefix = g_strconcat(file, ".", NULL), *newest = NULL;
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        if (g_str_has_prefix(name, prefix) && g_ascii_isdigit(name[strlen(prefix)]) &&
            (!newest || strverscmp(name, newest) > 0)) {
            g_free(newest);
            newest = g_strdup(name);
        }
    }
    return newest ? try_file(directory, newest, err) : library;
}

struct library *library_open(const char *wanted, char **directories, struct error *err)
{
    const bool is_file_name = strstr(wanted, ".so") || g_str_has_suffix(wanted, ".a");
    if (strchr(wanted, '/') || (is_file_name && g_file_test(wanted, G_FILE_TEST_EXISTS)))
        return read_library(wanted, err);
    g_autofree char *file =
        g_strconcat(is_file_name || g_str_has_prefix(wanted, "lib") ? "" : "lib", wanted,
                    is_file_name ? "" : ".so", NULL);
    g_autoptr(GPtrArray) path = search_path(directories);
    struct library *library = NULL;
    error_set(err, ERROR_NOT_FOUND,
              "library %.300s was not found: no %.300s is in LD_LIBRARY_PATH or the system's "
              "directories; give its path, or its directory with -L",
              wanted, file);
    for (guint i = 0; !library && i < path->len; i++)
        library = try_directory(path->pdata[i], file, err);
    return library;
}

void library_close(void *data)
{
    struct library *library = data;
    g_free(library->path);
    g_free(library->stem);
    g_hash_table_unref(library->versions);
    g_free(library);
}
