#include "client-lib/mpi/front/handles.h"

#include <dlfcn.h>

void *object_hold(const struct object *object)
{
    return dlopen(object->path[0] ? object->path : NULL, RTLD_LAZY | RTLD_NOLOAD);
}

void *object_symbol(const struct object *object, const char *name)
{
    void *handle = object_hold(object);
    if (!handle)
        return NULL;
    void *symbol = dlsym(handle, name);
    dlclose(handle);
    return symbol;
}
