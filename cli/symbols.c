#include "cli/symbols.h"

#include <libiberty/demangle.h>
#include <stdlib.h>

#include "cli/module.h"

struct symbols {
    GHashTable *modules; /* "BUILD_ID PATH" to struct module */
    char *function;      /* of the latest answer */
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

static char *readable_name(const char *symbol)
{
    g_autofree char *name = g_strdup(symbol);
    drop_suffixes(name);
    char *demangled = cplus_demangle(name, DMGL_AUTO | DMGL_ANSI);
    char *readable = g_strdup(demangled ? demangled : name);
    free(demangled);
    return readable;
}

bool symbols_resolve(struct site *site, void *context)
{
    struct symbols *symbols = context;
    if (site->offset == 0)
        return false;
    /* A return address may be the first of the next line, or of the next function. */
    uint64_t address = site->offset - 1;
    struct module *module = module_of(symbols, site);
    const char *symbol = module_symbol_at(module, address);
    g_free(symbols->function);
    g_free(symbols->file);
    site->function = symbols->function = symbol ? readable_name(symbol) : NULL;
    site->file = symbols->file = module_line_at(module, address, &site->line);
    return site->function || site->file;
}
