#include "client-lib/compiler/modules.h"

#include <stdatomic.h>
#include <string.h>

/* A module is shown only when it is whole, as another thread may fork at any time. */
static struct hooked_module *_Atomic newest;

struct hooked_module *modules_newest(void)
{
    return atomic_load(&newest);
}

static struct hooked_module *seen_in(const struct image *image, uint32_t epoch)
{
    struct hooked_module *module = modules_newest();
    while (module && (module->segments != image->segments || module->epoch != epoch))
        module = module->older;
    return module;
}

/* With no file to compare, as after a rebuild, the module must not have moved. */
static struct hooked_module *known(const struct image *image, const struct image_file *file)
{
    uint64_t fingerprint = image_fingerprint(image);
    struct hooked_module *module = modules_newest();
    while (module &&
           (module->fingerprint != fingerprint ||
            (file ? module->file.identity != file->identity : module->segments != image->segments)))
        module = module->older;
    return module;
}

static struct hooked_module *create(const struct image *image, const struct image_file *file)
{
    char path[PATH_MAX];
    const char *name = image_name(image, path);
    struct hooked_module *module = perfd_allocate_if_spare(sizeof *module + strlen(name) + 1);
    if (!module)
        return NULL;
    memcpy(module->name, name, strlen(name) + 1);
    module->fingerprint = image_fingerprint(image);
    if (file) {
        module->file = *file;
        module->has_hooks = symbols_import_hooks(file);
        symbols_read(&module->symbols, file, name);
        image_release_pages(file);
    } else {
        perfd_warn("unread-symbols",
                   "the functions of %.200s are shown by offset, since its file could not be read "
                   "or was replaced while the program ran",
                   name);
    }
    module->older = modules_newest();
    atomic_store(&newest, module);
    return module;
}

/* Takes over `file`, which may be NULL. */
static struct hooked_module *identify(const struct image *image, const struct image_file *file,
                                      uint32_t epoch)
{
    struct hooked_module *old = known(image, file), *module = old ? old : create(image, file);
    if (file && (old || !module || !module->symbols.count))
        image_unmap_file(file);
    if (module) {
        module->segments = image->segments;
        module->epoch = epoch;
    }
    return module;
}

struct hooked_module *modules_get(const struct image *image, uint32_t epoch)
{
    struct image_file file;
    struct hooked_module *module = seen_in(image, epoch);
    return module ? module : identify(image, image_map_file(image, &file) ? &file : NULL, epoch);
}

void modules_note_if_hooked(const struct image *image, uint32_t epoch)
{
    struct image_file file;
    if (seen_in(image, epoch) || !image_map_file(image, &file))
        return;
    if (symbols_import_hooks(&file))
        identify(image, &file, epoch);
    else
        image_unmap_file(&file);
}
