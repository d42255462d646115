/* Kokkos aborts when it is given different lists of tools: before 3.7 by its command line and its
 * environment, and later by its two variables. perfctl run makes them agree, but a script or the
 * program may then change one; there perfd steps aside. */
#include <errno.h>
#include <stdlib.h>

#include "client-lib/core/adapter.h"
#include "client-lib/process/next.h"
#include "schema/kokkos.h"

static void step_aside(const char *our_variable, const char *their_list)
{
    if (*their_list && !strstr(their_list, KOKKOS_ADAPTER))
        perfd_warn("kokkos-option",
                   "Kokkos is not recorded, since %.200s takes perfd's place; "
                   "set " KOKKOS_TOOLS_VARIABLE " for perfctl run instead",
                   their_list);
    unsetenv(our_variable);
}

/* If both lists have perfd, a tool was added to the longer one. */
static void reconcile_variables(void)
{
    const char *list = getenv(KOKKOS_TOOLS_VARIABLE), *old = getenv(KOKKOS_OLD_TOOLS_VARIABLE);
    if (!list || !old || strcmp(list, old) == 0 || perfd_is_starter())
        return;
    const bool is_ours = strstr(list, KOKKOS_ADAPTER), is_old_ours = strstr(old, KOKKOS_ADAPTER);
    if (is_ours && is_old_ours && strlen(old) > strlen(list))
        next()->setenv(KOKKOS_TOOLS_VARIABLE, old, true);
    else if (is_ours && is_old_ours)
        next()->setenv(KOKKOS_OLD_TOOLS_VARIABLE, list, true);
    else if (is_ours)
        step_aside(KOKKOS_TOOLS_VARIABLE, old);
    else if (is_old_ours)
        step_aside(KOKKOS_OLD_TOOLS_VARIABLE, list);
}

static void reconcile_arguments(int argc, char **argv)
{
    const char *ours = getenv(KOKKOS_OLD_TOOLS_VARIABLE);
    if (!ours || !strstr(ours, KOKKOS_ADAPTER) || perfd_is_starter())
        return;
    for (int i = 1; i < argc; i++) {
        const char *theirs = argv[i] ? kokkos_tools_argument(argv[i]) : NULL;
        if (theirs && strcmp(theirs, ours) != 0) {
            step_aside(KOKKOS_OLD_TOOLS_VARIABLE, theirs);
            return;
        }
    }
}

/* glibc passes a constructor the arguments of main. */
__attribute__((constructor)) static void reconcile(int argc, char **argv)
{
    const int saved_errno = errno;
    reconcile_variables();
    reconcile_arguments(argc, argv);
    errno = saved_errno;
}

static int after_setting(const char *name, int result)
{
    const int saved_errno = errno;
    if (result == 0 && strncmp(name, "KOKKOS_", strlen("KOKKOS_")) == 0)
        reconcile_variables();
    errno = saved_errno;
    return result;
}

INTERPOSED int setenv(const char *name, const char *value, int replace)
{
    return after_setting(name, next()->setenv(name, value, replace));
}

INTERPOSED int putenv(char *string)
{
    return after_setting(string, next()->putenv(string));
}
