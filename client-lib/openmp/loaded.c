#include "client-lib/openmp/loaded.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>

struct search {
    unsigned to_skip;
    char path[PATH_MAX];
};

static int copy_path(struct dl_phdr_info *info, size_t size, void *data)
{
    struct search *search = data;
    (void)size;
    if (search->to_skip-- > 0)
        return 0;
    (void)snprintf(search->path, sizeof search->path, "%s", info->dlpi_name);
    return 1;
}

bool loaded_find(bool (*visit)(const struct loaded *loaded, void *context), void *context)
{
    struct search search;
    bool is_found = false;
    for (unsigned order = 0; !is_found; order++) {
        search.to_skip = order;
        if (!dl_iterate_phdr(copy_path, &search))
            break;
        struct loaded loaded = {
            .name = search.path[0] ? search.path : "the program",
            .handle = dlopen(search.path[0] ? search.path : NULL, RTLD_LAZY | RTLD_NOLOAD),
        };
        if (!loaded.handle)
            continue;
        is_found =
            dlinfo(loaded.handle, RTLD_DI_LINKMAP, &loaded.map) == 0 && visit(&loaded, context);
        dlclose(loaded.handle);
    }
    dlerror(); /* the failed look-ups were not the program's */
    return is_found;
}

void *loaded_symbol(const struct loaded *loaded, const char *name)
{
    Dl_info info;
    void *owner = NULL, *symbol = dlsym(loaded->handle, name);
    return symbol && dladdr1(symbol, &info, &owner, RTLD_DL_LINKMAP) && owner == loaded->map
               ? symbol
               : NULL;
}
