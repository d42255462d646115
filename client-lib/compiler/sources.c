#include "client-lib/compiler/sources.h"

#include "client-lib/common/hash.h"
#include "client-lib/common/spelling.h"
#include "client-lib/compiler/lines.h"

#define PATH_BITS 8

struct sources {
    struct dwarf_sections sections;
    struct lines_source of_symbol[];
};

struct path {
    struct path *next;
    char text[];
};

static const char *keep(const char *text)
{
    static struct path *buckets[1 << PATH_BITS];
    struct path **bucket = &buckets[hash_word(hash_text(HASH_START, text), 0) >> (64 - PATH_BITS)];
    struct path *path = *bucket;
    while (path && strcmp(path->text, text) != 0)
        path = path->next;
    if (!path && (path = perfd_allocate_if_spare(sizeof *path + strlen(text) + 1))) {
        memcpy(path->text, text, strlen(text) + 1);
        path->next = *bucket;
        *bucket = path;
    }
    return path ? path->text : NULL;
}

struct reading {
    const struct symbols *symbols;
    struct sources *sources;
};

static void note_row(uint64_t address, struct lines_source source, void *data)
{
    const struct reading *reading = data;
    const struct symbol *symbol = symbols_at(reading->symbols, address);
    if (symbol)
        reading->sources->of_symbol[symbol - reading->symbols->list] = source;
}

static struct sources *read_sources(const struct hooked_module *module)
{
    struct sources *sources = perfd_allocate_if_spare(
        sizeof *sources + module->symbols.count * sizeof *sources->of_symbol);
    if (sources) {
        sources->sections = dwarf_sections_of(&module->file);
        lines_walk(&sources->sections, note_row, &(struct reading){&module->symbols, sources});
        image_release_pages(&module->file);
    }
    return sources;
}

static const char *cause_of_absence(const struct hooked_module *module, const struct symbol *symbol)
{
    if (!symbol)
        return "symbols are missing; build it with -g, and do not strip it";
    if (!module->sources)
        return "there is no room for their files; raise PERFD_MEMORY";
    const struct dwarf_sections *sections = &module->sources->sections;
    if (sections->info.is_compressed || sections->line.is_compressed ||
        sections->abbrev.is_compressed || sections->str.is_compressed ||
        sections->line_str.is_compressed)
        return "the debug information is compressed; run objcopy --decompress-debug-sections on it";
    if (!sections->line.size && image_section(&module->file, ".gnu_debuglink").size)
        return "the debug information is in a separate file; join them with eu-unstrip";
    return "they have no debug information; build them with -g";
}

static void warn_of_absence(struct hooked_module *module, const struct symbol *symbol)
{
    struct spelling spelling;
    if (!module->lacks_sources)
        perfd_warn("no-source-files",
                   "functions of %.100s%s%.100s%s pass the filter's file rules, since %s",
                   module->name, symbol ? ", such as " : "",
                   symbol ? spell(symbol->mangled, SPELLING_SHORT, &spelling) : "",
                   symbol ? "," : "", cause_of_absence(module, symbol));
    module->lacks_sources = true;
}

const char *sources_path_of(struct hooked_module *module, const struct symbol *symbol)
{
    char path[PATH_MAX];
    if (symbol && !module->sources)
        module->sources = read_sources(module);
    const struct sources *sources = symbol ? module->sources : NULL;
    if (sources &&
        lines_path(&sources->sections, sources->of_symbol[symbol - module->symbols.list], path))
        return keep(path);
    if (perfd_filter_needs_files())
        warn_of_absence(module, symbol);
    return NULL;
}

uint32_t sources_line_of(const struct hooked_module *module, const struct symbol *symbol)
{
    return module->sources->of_symbol[symbol - module->symbols.list].line;
}
