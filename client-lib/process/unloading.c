/* After an unload, another library may come to the same addresses. */
#include <dlfcn.h>

#include "client-lib/core/adapter.h"
#include "client-lib/process/next.h"

INTERPOSED int dlclose(void *handle)
{
    perfd_unloading();
    int result = next()->dlclose(handle);
    perfd_modules_changed();
    perfd_unloaded();
    return result;
}
