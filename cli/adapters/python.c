#include "cli/adapters/python.h"

#include <glib.h>

#include "cli/base/installation.h"

char *python_package_root(void)
{
    struct error err;
    g_autofree char *file = installation_library("perfd/python/perfd/__init__.py", &err);
    g_autofree char *package = file ? g_path_get_dirname(file) : NULL;
    return package && !strchr(package, ':') ? g_path_get_dirname(package) : NULL;
}
