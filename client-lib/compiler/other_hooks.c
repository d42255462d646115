#include "client-lib/compiler/other_hooks.h"

#include <dlfcn.h>
#include <errno.h>
#include <gnu/libc-version.h>
#include <stdatomic.h>
#include <unistd.h>

#include "client-lib/common/fast_tls.h"
#include "client-lib/compiler/image.h"

static hook_function early_enter, early_exit;

hook_function *_Atomic other_enter_hook = early_enter;
hook_function *_Atomic other_exit_hook = early_exit;

static bool is_in_libc(const void *address)
{
    struct image image, libc;
    return image_locate(address, &image) && image_locate(gnu_get_libc_version(), &libc) &&
           image.segments == libc.segments;
}

static hook_function *following(const char *name)
{
    hook_function *hook = NULL;
    void *address = dlsym(RTLD_NEXT, name);
    if (!address)
        dlerror(); /* the failure is not the program's */
    else if (!is_in_libc(address))
        *(void **)&hook = address;
    return hook;
}

/* False if it is too soon. The loader and dlsym may call the program's own, instrumented malloc. */
static bool look_up(void)
{
    static FAST_TLS volatile bool is_looking;
    if (!environ || is_looking)
        return false;
    const int saved_errno = errno;
    is_looking = true;
    atomic_store(&other_enter_hook, following("__cyg_profile_func_enter"));
    atomic_store(&other_exit_hook, following("__cyg_profile_func_exit"));
    is_looking = false;
    errno = saved_errno;
    return true;
}

static void call_early(hook_function *_Atomic *other, void *function, void *call_site)
{
    hook_function *hook = look_up() ? atomic_load(other) : NULL;
    if (hook)
        hook(function, call_site);
}

/* The constructors of the program's libraries run before this library's. */
static void early_enter(void *function, void *call_site)
{
    call_early(&other_enter_hook, function, call_site);
}

static void early_exit(void *function, void *call_site)
{
    call_early(&other_exit_hook, function, call_site);
}

/* Otherwise the first hook might be in a signal handler, where dlsym is not safe. */
__attribute__((constructor)) static void prepare(void)
{
    look_up();
}
