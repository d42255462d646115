/* Kokkos before 3.7 aborts when its command line and its environment name different tools. perfctl
 * run makes them agree, but cannot see into a script; there perfd steps aside. */
#include <stdlib.h>

#include "client-lib/core/adapter.h"
#include "schema/kokkos.h"

/* glibc passes a constructor the arguments of main. */
__attribute__((constructor)) static void step_aside(int argc, char **argv)
{
    const char *ours = getenv(KOKKOS_OLD_TOOLS_VARIABLE);
    if (!ours || !strstr(ours, KOKKOS_ADAPTER) || perfd_is_starter())
        return;
    for (int i = 1; i < argc; i++) {
        const char *theirs = argv[i] ? kokkos_tools_argument(argv[i]) : NULL;
        if (!theirs || strcmp(theirs, ours) == 0)
            continue;
        if (!strstr(theirs, KOKKOS_ADAPTER))
            perfd_warn("kokkos-option",
                       "Kokkos is not recorded, since %.200s takes perfd's place; "
                       "set " KOKKOS_TOOLS_VARIABLE " for perfctl run instead",
                       argv[i]);
        unsetenv(KOKKOS_OLD_TOOLS_VARIABLE);
        return;
    }
}
