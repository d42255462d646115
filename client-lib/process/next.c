#include "client-lib/process/next.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdbool.h>

static void find(void *function, const char *name)
{
    *(void **)function = dlsym(RTLD_NEXT, name);
    if (!*(void **)function) /* this library was loaded after the C library, and hides nothing */
        *(void **)function = dlsym(RTLD_DEFAULT, name);
}

const struct next_functions *next(void)
{
    static struct next_functions functions;
    static atomic_bool found;
    if (atomic_load(&found))
        return &functions;
    find(&functions.execve, "execve");
    find(&functions.execvpe, "execvpe");
    find(&functions.fexecve, "fexecve");
    find(&functions.execveat, "execveat");
    find(&functions.exit_now, "_exit");
    find(&functions.quick_exit, "quick_exit");
    find(&functions.daemon, "daemon");
    find(&functions.sigaction, "sigaction");
    find(&functions.sigaltstack, "sigaltstack");
    find(&functions.signal, "signal");
    find(&functions.sysv_signal, "__sysv_signal");
    find(&functions.pthread_create, "pthread_create");
    find(&functions.thrd_create, "thrd_create");
    find(&functions.fork, "fork");
    find(&functions.dlclose, "dlclose");
    find(&functions.unshare, "unshare");
    find(&functions.setns, "setns");
    find(&functions.setenv, "setenv");
    find(&functions.putenv, "putenv");
    atomic_store(&found, true);
    return &functions;
}

__attribute__((constructor)) static void find_early(void)
{
    next();
}
