/* Which directory holds the lists. */
#include <errno.h>
#include <unistd.h>

#include "lib/store/catalog.h"
#include "lib/wire/runtime_dir.h"
#include "schema/control.h"

/* Whether `path` is, or could be made, a directory that we can write. */
static bool is_usable(const char *path)
{
    if (access(path, W_OK | X_OK) == 0)
        return g_file_test(path, G_FILE_TEST_IS_DIR);
    if (errno != ENOENT)
        return false;
    g_autofree char *parent = g_path_get_dirname(path);
    return strcmp(parent, path) != 0 && is_usable(parent);
}

char *catalog_user_state_dir(void)
{
    const char *state_home = g_getenv("XDG_STATE_HOME");
    if (state_home && g_path_is_absolute(state_home))
        return g_build_filename(state_home, "perfd", NULL);
    const char *home = g_get_home_dir();
    if (!g_path_is_absolute(home) || !g_file_test(home, G_FILE_TEST_IS_DIR))
        return NULL;
    return g_build_filename(home, ".local", "state", "perfd", NULL);
}

char *catalog_state_dir(const char *runtime_dir, bool chosen)
{
    const char *named = g_getenv("PERFD_STATE_DIR");
    if (named && *named)
        return g_canonicalize_filename(named, NULL);
    g_autofree char *runtime = g_canonicalize_filename(runtime_dir, NULL);
    g_autofree char *link = g_build_filename(runtime, CONTROL_STATE_LINK, NULL);
    g_autofree char *target = g_file_read_link(link, NULL);
    if (target)
        return g_canonicalize_filename(target, runtime);
    if (chosen || g_file_test(link, G_FILE_TEST_IS_DIR))
        return g_steal_pointer(&link);
    if (strcmp(runtime, RUNTIME_DIR_SYSTEM) == 0)
        return g_strdup(SYSTEM_STATE_DIR);
    g_autofree char *own = catalog_user_state_dir();
    return own && is_usable(own) ? g_steal_pointer(&own) : g_steal_pointer(&link);
}
