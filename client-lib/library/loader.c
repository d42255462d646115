#include "client-lib/library/loader.h"

#include <dlfcn.h>
#include <errno.h>
#include <gnu/libc-version.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>

#include "client-lib/library/imports.h"
#include "client-lib/library/routes.h"

#if defined(__x86_64__)
#define OLDEST_GLIBC "GLIBC_2.2.5"
#else
#define OLDEST_GLIBC "GLIBC_2.17"
#endif

/* A sanitizer calls dlsym while it starts, before its checks can work. */
#define UNCHECKED __attribute__((no_sanitize("address", "undefined")))

static _Atomic dlsym_function next_dlsym;
static atomic_bool is_preloaded;
static FAST_TLS bool is_closing;

static UNCHECKED dlsym_function real_dlsym(void)
{
    if (!next_dlsym)
        next_dlsym = (dlsym_function)dlvsym(RTLD_NEXT, "dlsym", OLDEST_GLIBC);
    if (!next_dlsym)
        next_dlsym = (dlsym_function)dlvsym(RTLD_DEFAULT, "dlsym", OLDEST_GLIBC);
    return next_dlsym;
}

static int real_dlclose(void *handle)
{
    static int (*_Atomic next)(void *);
    if (!next)
        next = (int (*)(void *))perfd_library_next(&next, "dlclose");
    if (!next)
        next = (int (*)(void *))real_dlsym()(RTLD_DEFAULT, "dlclose");
    unsigned long long loads, unloads_before, unloads;
    routes_suspend();
    objects_changes(&loads, &unloads_before);
    const int result = next(handle);
    objects_changes(&loads, &unloads);
    routes_resume(unloads != unloads_before);
    return result;
}

struct path_request {
    const void *address;
    bool wants_root;
    char path[PATH_MAX];
};

/* The path is copied while its object cannot go. */
static bool copy_path(const struct object *first, void *context)
{
    struct path_request *request = context;
    struct object object;
    (void)first;
    if (object_of(request->address, &object))
        snprintf(request->path, sizeof request->path, "%s",
                 request->wants_root ? object_root(&object).path : object.path);
    return true;
}

static void *hold(const void *address, bool wants_root)
{
    struct path_request request = {.address = address, .wants_root = wants_root};
    objects_each(copy_path, &request);
    return dlopen(request.path[0] ? request.path : NULL, RTLD_LAZY | RTLD_NOLOAD);
}

bool scope_open_at(struct scope *scope, const void *address)
{
    scope->own = hold(address, false);
    scope->group = scope->own ? hold(address, true) : NULL;
    if (scope->group && object_of(address, &scope->object))
        return true;
    scope_close(scope);
    return false;
}

void scope_close(struct scope *scope)
{
    if (scope->group)
        real_dlclose(scope->group);
    if (scope->own)
        real_dlclose(scope->own);
}

void *scope_find(void *handle, struct function function)
{
    const struct perfd_wrap_function *facts = function_facts(function);
    struct object library;
    /* RTLD_DEFAULT would tie what it finds to this library, which never goes. */
    void *found = real_dlsym()(handle ? handle : dlopen(NULL, RTLD_LAZY), facts->symbol);
    if (!found)
        dlerror();
    else if (facts->version && object_of(found, &library))
        found = symbol_in(&library, facts->symbol, facts->version);
    return found;
}

static void *find_and_wrap(void *handle, const char *symbol)
{
    void *target = real_dlsym()(handle, symbol);
    return target ? route_entry_for(wrappers_function_named(symbol), target) : NULL;
}

/* What RTLD_DEFAULT finds beyond the global libraries depends on the caller, and is not wrapped. */
static bool can_wrap(void *handle, const char *symbol)
{
    const int saved_errno = errno;
    imports_mend_new();
    const struct function function = wrappers_function_named(symbol);
    const bool can = function.wrapper && (handle != RTLD_DEFAULT || scope_find(NULL, function));
    errno = saved_errno;
    return can;
}

UNCHECKED dlsym_function loader_choose_dlsym(void *handle, const char *symbol, const void *caller)
{
    const bool is_wrapped = is_preloaded && handle != RTLD_NEXT && symbol && !is_closing &&
                            wrappers_first() && !wrappers_is_own_code(caller) &&
                            can_wrap(handle, symbol);
    return is_wrapped ? find_and_wrap : real_dlsym();
}

INTERPOSED int dlclose(void *handle)
{
    const bool is_in_destructor = is_closing;
    const int saved_errno = errno;
    is_closing = true;
    if (!is_in_destructor && wrappers_first())
        imports_keep_libraries();
    errno = saved_errno;
    const int result = real_dlclose(handle);
    is_closing = is_in_destructor;
    return result;
}

bool loader_sees_unloads(void)
{
    return is_preloaded;
}

__attribute__((constructor)) static void start(void)
{
    struct object own, libc;
    /* Another tool may interpose dlsym as well. */
    const dlsym_function next = (dlsym_function)perfd_library_next(&next_dlsym, "dlsym");
    next_dlsym = next ? next : real_dlsym();
    is_preloaded = object_of(&next_dlsym, &own) &&
                   object_of((const void *)gnu_get_libc_version, &libc) && own.order < libc.order;
}
