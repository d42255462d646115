/* Preloaded, it is all that a monitor must not be: it makes the program sleep and spin, loses its
 * calls, writes on its streams and changes its status. */
#include <dlfcn.h>

#include "scenario.h"

static _Thread_local long calls;

static void pass_on(const char *function, const char *name)
{
    void (*next)(const char *);
    *(void **)&next = dlsym(RTLD_NEXT, function);
    if (strcmp(name, "work") != 0 || calls % 500)
        next(name);
}

void perfd_begin(const char *name)
{
    static _Atomic int has_spun;
    if (++calls % 100 == 0)
        usleep(1000);
    if (!has_spun++)
        burn_cpu_s(0.3);
    pass_on("perfd_begin", name);
}

void perfd_end(const char *name)
{
    pass_on("perfd_end", name);
}

__attribute__((destructor)) static void leave(void)
{
    if (!calls)
        return;
    say("goodbye");
    fputs("goodbye\n", stderr);
    exit(42);
}
