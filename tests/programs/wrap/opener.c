/* Does what its arguments say, in pairs, with libraries that it knows nothing of:
 *
 *     local PATH, global PATH   open it; handles are numbered from 0
 *     close N
 *     call N:SYMBOL             print SYMBOL(2, 3), or "none"; N may be "default"
 *     weak -                    the same for a weak reference to add
 *     occupy -                  take the addresses that the last library had */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

int add(int a, int b) __attribute__((weak));

static void *handles[16];

static __attribute__((noinline)) void call(int (*function)(int, int))
{
    if (function)
        printf("%d\n", function(2, 3));
    else
        puts("none");
    fflush(stdout);
}

static void call_named(const char *operand)
{
    void *handle = operand[0] == 'd' ? RTLD_DEFAULT : handles[strtol(operand, NULL, 10)];
    void *function = dlsym(handle, strchr(operand, ':') + 1);
    if (!function != !!dlerror())
        puts("dlerror disagrees");
    call((int (*)(int, int))function);
}

int main(int argc, char **argv)
{
    int count = 0;
    for (int i = 1; i + 1 < argc; i += 2) {
        const char *verb = argv[i], *operand = argv[i + 1];
        if (strcmp(verb, "close") == 0)
            dlclose(handles[strtol(operand, NULL, 10)]);
        else if (strcmp(verb, "call") == 0)
            call_named(operand);
        else if (strcmp(verb, "weak") == 0)
            call(add);
        else if (strcmp(verb, "occupy") == 0)
            for (int page = 0; page < 64; page++)
                (void)!mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        else if (!(handles[count++] =
                       dlopen(operand, RTLD_LAZY | (*verb == 'g' ? RTLD_GLOBAL : 0))))
            return puts(dlerror()), 1;
    }
    return 0;
}
