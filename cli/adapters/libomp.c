#include "cli/adapters/libomp.h"

#include <dlfcn.h>
#include <glib.h>
#include <link.h>

#include "cli/base/installation.h"

/* A runtime does not free what its constructor took, so it stays loaded. */
#define OPEN_FLAGS (RTLD_LAZY | RTLD_NODELETE)

#define ADVICE "install libomp-dev, or name its libomp.so in PERFD_LIBOMP"

static void *open_runtime(struct error *err)
{
    const char *named = g_getenv("PERFD_LIBOMP");
    const bool is_named = named && named[0];
    void *handle = dlopen(is_named ? named : "libomp.so.5", OPEN_FLAGS);
    if (!handle && (is_named || !(handle = dlopen("libomp.so", OPEN_FLAGS))))
        error_set(err, ERROR_NOT_FOUND, "--openmp needs LLVM's OpenMP runtime (%s); " ADVICE,
                  dlerror());
    return handle;
}

char *libomp_find(struct error *err)
{
    g_autofree char *adapter = installation_library(OPENMP_ADAPTER, err);
    if (!adapter) {
        error_set(err, ERROR_NOT_FOUND,
                  "this perfd was built without OpenMP; install libomp-dev and build it again");
        return NULL;
    }
    const struct link_map *map;
    void *handle = open_runtime(err);
    if (!handle)
        return NULL;
    char *path = NULL;
    if (dlinfo(handle, RTLD_DI_LINKMAP, &map) != 0)
        error_set(err, ERROR_FAILED, "cannot tell where libomp is: %s", dlerror());
    else if (!dlsym(handle, "GOMP_parallel") || !dlsym(handle, "ompt_start_tool"))
        error_set(err, ERROR_FAILED, "%s is no OpenMP runtime with OMPT and gcc's calls; " ADVICE,
                  map->l_name);
    else
        path = g_canonicalize_filename(map->l_name, NULL);
    dlclose(handle);
    return path;
}
