#include "cli/symbols/symbols.h"

#include <inttypes.h>
#include <libiberty/demangle.h>
#include <stdlib.h>

#include "cli/symbols/module.h"
#include "cli/symbols/python_code.h"

struct symbols {
    GHashTable *modules; /* "BUILD_ID PATH" to struct module */
    char *function;      /* of the latest answer */
    char *signature;
    char *file;
};

static void destroy_module(void *module)
{
    module_close(module);
}

struct symbols *symbols_create(void)
{
    struct symbols *symbols = g_new0(struct symbols, 1);
    symbols->modules = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, destroy_module);
    return symbols;
}

void symbols_destroy(struct symbols *symbols)
{
    if (!symbols)
        return;
    g_hash_table_unref(symbols->modules);
    g_free(symbols->function);
    g_free(symbols->signature);
    g_free(symbols->file);
    g_free(symbols);
}

static struct module *module_of(struct symbols *symbols, const struct site *site)
{
    g_autofree char *key = g_strconcat(site->build_id, " ", site->module, NULL);
    struct module *module = g_hash_table_lookup(symbols->modules, key);
    if (!module) {
        module = module_open(site->module, site->build_id);
        g_hash_table_insert(symbols->modules, g_steal_pointer(&key), module);
    }
    return module;
}

/* What linkers and compilers append to the name that the programmer wrote. */
static void drop_suffixes(char *name)
{
    static const char *const suffixes[] = {
        "@", ".cold", ".constprop.", ".isra.", ".llvm.", ".localalias", ".lto_priv.", ".part.",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++) {
        char *suffix = strstr(name, suffixes[i]);
        if (suffix && suffix != name)
            *suffix = '\0';
    }
}

static char *readable_name(const char *symbol, int flags)
{
    g_autofree char *name = g_strdup(symbol);
    drop_suffixes(name);
    char *demangled = cplus_demangle(name, DMGL_AUTO | DMGL_ANSI | flags);
    char *readable = g_strdup(demangled ? demangled : name);
    free(demangled);
    return readable;
}

/* Code with no symbol goes by where its function starts, if the module tells that much. */
static char *place_name(struct module *module, const char *path, uint64_t address)
{
    g_autofree char *file = g_path_get_basename(path);
    if (g_str_has_prefix(file, "linux-vdso."))
        return g_strdup("[vdso]");
    char *whole = python_code_name(path);
    if (whole)
        return whole;
    uint64_t start = module_function_start(module, address);
    return start ? g_strdup_printf("%s+0x%" PRIx64, file, start) : NULL;
}

/* A return address may be the first of the next line, or of the next function. */
static uint64_t address_of(const struct site *site)
{
    return site->offset - 1;
}

bool symbols_resolve_function(struct site *site, struct symbols *symbols)
{
    if (site->offset == 0)
        return false;
    if (site_is_in_perfd(site)) { /* its wrappers have the very names of the calls they measure */
        site->function = "(perfd)";
        site->signature = NULL;
        return true;
    }
    struct module *module = module_of(symbols, site);
    const char *symbol = python_code_is_interpreter(site->module)
                             ? NULL
                             : module_symbol_at(module, address_of(site));
    g_free(symbols->function);
    g_free(symbols->signature);
    symbols->function = symbol ? readable_name(symbol, 0) : NULL;
    symbols->signature = symbol ? readable_name(symbol, DMGL_PARAMS)
                                : place_name(module, site->module, address_of(site));
    site->function = symbols->function;
    site->signature = g_strcmp0(symbols->signature, site->function) ? symbols->signature : NULL;
    return site->function || site->signature;
}

bool symbols_resolve(struct site *site, void *context)
{
    struct symbols *symbols = context;
    bool has_name = symbols_resolve_function(site, symbols);
    if (site->offset == 0 || site_is_in_perfd(site))
        return has_name;
    g_free(symbols->file);
    symbols->file = module_line_at(module_of(symbols, site), address_of(site), &site->line);
    site->file = symbols->file;
    return has_name || site->file;
}

sqlite3 *symbols_open_image(GBytes *image, struct error *err)
{
    sqlite3 *db = image ? store_image_open(image, err) : NULL;
    struct symbols *symbols = symbols_create();
    if (db && !store_resolve_sites(db, symbols_resolve, symbols, err))
        g_clear_pointer(&db, sqlite3_close);
    symbols_destroy(symbols);
    return db;
}
