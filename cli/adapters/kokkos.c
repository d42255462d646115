#include "cli/adapters/kokkos.h"

#include <glib.h>

#include "cli/base/installation.h"
#include "schema/kokkos.h"

static void append_tools(GString *all, const char *list)
{
    g_auto(GStrv) earlier = g_strsplit(all->str, ";", -1);
    g_auto(GStrv) tools = g_strsplit(list ? list : "", ";", -1);
    for (GStrv tool = tools; *tool; tool++)
        if (**tool && !kokkos_is_adapter(*tool) &&
            !g_strv_contains((const char *const *)earlier, *tool))
            g_string_append_printf(all, ";%s", *tool);
}

static const char *tools_in(char **command)
{
    const char *list = NULL;
    while (*command && !list)
        list = kokkos_tools_argument(*command++);
    return list;
}

static void replace_tools(char **command, const char *old, const char *all)
{
    for (char **word = command; *word; word++) {
        const char *list = kokkos_tools_argument(*word);
        if (g_strcmp0(list, old) != 0)
            continue;
        g_autofree char *option = g_strdup_printf("%.*s%s", (int)(list - *word), *word, all);
        *word = (char *)g_intern_string(option);
    }
}

bool kokkos_set_up(char ***environment, char **command, struct error *err)
{
    g_autofree char *adapter = installation_library(KOKKOS_ADAPTER ".0", err);
    if (!adapter)
        return false;
    g_autoptr(GString) all = g_string_new(adapter);
    const char *given = tools_in(command);
    if (given) {
        append_tools(all, given);
        replace_tools(command, given, all->str);
    } else {
        append_tools(all, g_environ_getenv(*environment, KOKKOS_TOOLS_VARIABLE));
        append_tools(all, g_environ_getenv(*environment, KOKKOS_OLD_TOOLS_VARIABLE));
    }
    /* Kokkos aborts if they differ. */
    *environment = g_environ_setenv(*environment, KOKKOS_TOOLS_VARIABLE, all->str, TRUE);
    *environment = g_environ_setenv(*environment, KOKKOS_OLD_TOOLS_VARIABLE, all->str, TRUE);
    return true;
}
