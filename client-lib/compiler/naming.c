#include "client-lib/compiler/naming.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "client-lib/common/spelling.h"
#include "client-lib/common/workroom.h"
#include "client-lib/compiler/modules.h"
#include "client-lib/compiler/sources.h"

#define NAME_BYTES_MAX (SPELLING_MAX + 2 * NAME_MAX + 32)

struct request {
    struct image image;
    struct image hook_image; /* zero for code in no module */
    uint32_t epoch;
    uintptr_t offset;
    uintptr_t hook_offset;
    struct perfd_function answer;
};

/* What a name needs beyond the short form. */
struct additions {
    bool parameters;
    bool source;
    bool place;
};

static void weigh_rival(const struct symbol *symbol, const struct symbol *rival,
                        struct additions *needs)
{
    if (rival->parameters_hash != symbol->parameters_hash) {
        needs->parameters = true;
    } else if (rival->origin != symbol->origin && symbol->origin) {
        needs->source = true;
        needs->place |= !symbol->source[0] || rival->source_hash == symbol->source_hash;
    } else if (rival->origin != symbol->origin) {
        /* The plain name is a global function's, unless it was given away before this one came. */
        needs->place |= rival->named && !rival->is_qualified;
    }
}

/* All symbols count, not only those that were called, so that every process decides alike. */
static struct additions additions_for(const struct hooked_module *home, const struct symbol *symbol)
{
    struct additions needs = {0};
    for (const struct hooked_module *module = modules_newest(); module; module = module->older) {
        if (module != home && !module->has_hooks)
            continue;
        for (const struct symbol *rival = NULL;
             (rival = symbols_named(&module->symbols, symbol->short_hash, rival));)
            weigh_rival(symbol, rival, &needs);
    }
    return needs;
}

static const struct perfd_name *region_for(const struct hooked_module *module,
                                           struct symbol *symbol)
{
    char text[NAME_BYTES_MAX];
    struct spelling spelling;
    const struct additions needs = additions_for(module, symbol);
    const char *name =
        spell(symbol->mangled, needs.parameters ? SPELLING_PARAMETERS : SPELLING_SHORT, &spelling);
    symbol->is_qualified = needs.source || needs.place;
    if (needs.place)
        snprintf(text, sizeof text, "%s [%.255s%s%.255s+0x%" PRIx64 "]", name, symbol->source,
                 symbol->source[0] ? ", " : "", module->name, symbol->entry->st_value);
    else if (needs.source)
        snprintf(text, sizeof text, "%s [%.255s]", name, symbol->source);
    return perfd_intern(WIRE_FUNCTION, symbol->is_qualified ? text : name);
}

static bool is_system_function(const struct symbol *symbol)
{
    static const char *const namespaces[] = {"std::", "__gnu_cxx::", "__pstl::"};
    struct spelling spelling;
    const char *name = spell(symbol->mangled, SPELLING_SHORT, &spelling);
    for (size_t i = 0; i < sizeof namespaces / sizeof *namespaces; i++)
        if (strncmp(name, namespaces[i], strlen(namespaces[i])) == 0)
            return true;
    return false;
}

/* clang makes functions of the bodies of OpenMP constructs, which have rows of their own. */
static bool is_outlined(const struct symbol *symbol)
{
    return strstr(symbol->mangled, ".omp_") != NULL;
}

static struct perfd_function *name_symbol(const struct hooked_module *module, struct symbol *symbol)
{
    struct spelling full;
    spell(symbol->mangled, SPELLING_FULL, &full);
    struct perfd_function *function = perfd_allocate_if_spare(sizeof *function + full.length + 1);
    if (function) {
        function->full_name = memcpy(function + 1, full.text, full.length);
        function->mangled_name = symbol->mangled;
        function->size = symbol->entry->st_size;
        function->is_hidden =
            symbol->is_filtered || is_outlined(symbol) ||
            (module->symbols.hides_system_functions && is_system_function(symbol));
        function->region = region_for(module, symbol);
    }
    return function;
}

static void find_source(struct hooked_module *module, const struct symbol *symbol)
{
    if (!symbol)
        sources_path_of(module, NULL);
    else if (symbol->named && !symbol->named->file && !symbol->named->is_hidden &&
             (symbol->named->file = sources_path_of(module, symbol)))
        perfd_set_source(symbol->named->region, symbol->named->file,
                         sources_line_of(module, symbol));
}

static bool is_filtered_import(const struct request *request, const struct symbol *symbol)
{
    const struct image *host = &request->hook_image;
    if (!host->segments ||
        (host->segments == request->image.segments && symbol->entry->st_shndx != SHN_UNDEF))
        return false;
    const struct hooked_module *module = modules_get(host, request->epoch);
    return module && symbols_filter_import(&module->symbols, symbol->mangled);
}

static void answer(void *data)
{
    struct request *request = data;
    struct hooked_module *module = modules_get(&request->image, request->epoch);
    struct symbol *symbol = module ? symbols_at(&module->symbols, request->offset) : NULL;
    if (module && !symbol)
        symbol = symbols_clone_around(&module->symbols, request->hook_offset);
    if (symbol && !symbol->named)
        symbol->named = name_symbol(module, symbol);
    const bool is_filtered = symbol && is_filtered_import(request, symbol);
    if (module && !is_filtered && (perfd_filter_needs_files() || atomic_load(&perfd_tracing)))
        find_source(module, symbol);
    if (symbol && symbol->named) {
        request->answer = *symbol->named;
        request->answer.is_hidden |= is_filtered;
    } else if (module && !symbol) {
        char text[NAME_MAX + 32];
        snprintf(text, sizeof text, "%.255s+0x%" PRIxPTR, module->name, request->offset);
        request->answer.region = perfd_intern(WIRE_FUNCTION, text);
    }
}

static void note(void *data)
{
    const struct request *request = data;
    modules_note_if_hooked(&request->image, request->epoch);
}

static int visit(struct dl_phdr_info *info, size_t size, void *epoch)
{
    (void)size;
    workroom_run(note, &(struct request){.image = image_from(info), .epoch = *(uint32_t *)epoch});
    return 0;
}

/* Before the first name is given, so that names do not depend on which library is called first. */
static void survey_modules(uint32_t epoch)
{
    static atomic_bool is_done;
    if (!atomic_load(&is_done))
        dl_iterate_phdr(visit, &epoch);
    atomic_store(&is_done, true);
}

struct perfd_function naming_function_at(const void *function, const void *hook_site,
                                         uint32_t epoch)
{
    struct request request = {.epoch = epoch};
    survey_modules(epoch);
    /* A nested function may be known by its trampoline, and generated code has no file. */
    if (!image_locate(function, &request.image))
        return (struct perfd_function){.region = perfd_intern(WIRE_FUNCTION, "(unknown function)")};
    request.offset = (uintptr_t)function - request.image.bias;
    request.hook_offset = (uintptr_t)hook_site - request.image.bias;
    image_locate(hook_site, &request.hook_image);
    workroom_run(answer, &request);
    return request.answer;
}
