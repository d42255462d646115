/* Decides for each symbol whether its calls go to the wrapper, or straight to the next definition.
 */
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "client-lib/io/io.h"

/* The C library, its libpthread before glibc 2.34, and a sanitizer's runtime. */
static bool is_in_runtime(const void *definition)
{
    return perfd_library_sibling(definition, "gnu_get_libc_version") ||
           perfd_library_sibling(definition, "__pthread_get_minstack") ||
           perfd_library_sibling(definition, "__sanitizer_set_report_path");
}

static bool is_preloaded(const void *definition)
{
    Dl_info module;
    const char *list = getenv("LD_PRELOAD");
    if (!list || !dladdr(definition, &module) || !module.dli_fname[0])
        return false;
    const char *name = basename(module.dli_fname);
    for (const char *at = list; (at = strstr(at, name)); at++)
        if ((at == list || strchr("/: ", at[-1])) && strchr(": ", at[strlen(name)]))
            return true;
    return false;
}

/* A preload is made to stand in for the C library. In any other library the name may be chance. */
static bool is_standard(struct io_function *function)
{
    const void *next = io_next(function);
    return !next || is_in_runtime(next) || is_preloaded(next);
}

void *io_next(struct io_function *function)
{
    void *next = function->next;
    if (!next)
        function->next = next = perfd_library_next(function, function->symbol);
    return next;
}

io_code *io_route(struct io_function *function)
{
    const int saved_errno = errno;
    io_code *route = function->wrapper;
    if (!is_standard(function) || (function->like != function && !is_standard(function->like)))
        *(void **)&route = io_next(function);
    function->route = route;
    errno = saved_errno;
    return route;
}
