#include "cli/run_environment.h"

#include <glib.h>

#include "cli/installation.h"
#include "cli/kokkos.h"
#include "cli/libomp.h"
#include "cli/python.h"
#include "cli/wrap_store.h"

static const struct {
    const char *file;
    bool is_optional;
} preloads[] =
    {
        {"libperfd-mpi.so.0", true},       {OPENMP_ADAPTER, true},
        {"libperfd-compiler.so.0", false}, {"libperfd-process.so.0", false},
        {"libperfd.so.0", false}, /* not that of another installation, which a program may be linked
                                     to */
};

static char **extend(char **environment, const char *variable, const char *before,
                     const char *after)
{
    const char *old = g_environ_getenv(environment, variable);
    g_autofree char *value = !old || !old[0] ? g_strdup(before ? before : after)
                             : before        ? g_strconcat(before, ":", old, NULL)
                                             : g_strconcat(old, ":", after, NULL);
    return g_environ_setenv(environment, variable, value, TRUE);
}

/* The user's own preloads stay in front. */
char **run_environment_preload(char **environment, const char *path)
{
    if (!strchr(path, ' '))
        return extend(environment, "LD_PRELOAD", NULL, path);
    /* LD_PRELOAD splits at blanks, and the search path does not. */
    g_autofree char *dir = g_path_get_dirname(path);
    g_autofree char *file = g_path_get_basename(path);
    return extend(extend(environment, "LD_LIBRARY_PATH", NULL, dir), "LD_PRELOAD", NULL, file);
}

char **run_environment_create(const struct run_settings *settings, struct error *err)
{
    g_auto(GStrv) environment = g_environ_unsetenv(g_get_environ(), "PERFD_OUTPUT");
    const char *wrap = json_string_value(json_object_get(settings->used, "wrap"));
    g_auto(GStrv) wrappers = wrap ? wrap_store_preloads(wrap, err) : g_new0(char *, 1);
    if (!wrappers)
        return NULL;
    for (GStrv path = wrappers; *path; path++)
        environment = run_environment_preload(environment, *path);
    for (size_t i = 0; i < G_N_ELEMENTS(preloads); i++) {
        g_autofree char *path = installation_library(preloads[i].file, err);
        if (path)
            environment = run_environment_preload(environment, path);
        else if (!preloads[i].is_optional)
            return NULL;
    }
    if (json_object_get(settings->used, "openmp")) {
        g_autofree char *libomp = libomp_find(err);
        if (!libomp)
            return NULL;
        environment = run_environment_preload(environment, libomp);
        /* libomp remarks on stderr about calls that libgomp takes in silence. */
        environment = g_environ_setenv(environment, "KMP_WARNINGS", "0", FALSE);
    }
    if (!kokkos_set_up(&environment, settings->command, err))
        return NULL;
    g_autofree char *package_root = python_package_root();
    if (package_root)
        environment = extend(environment, "PYTHONPATH", NULL, package_root);
    /* A program built with AddressSanitizer otherwise refuses to start behind a preload. */
    environment = extend(environment, "ASAN_OPTIONS", "verify_asan_link_order=0", NULL);
    /* ThreadSanitizer would end a forked child for the reporter thread that its parent had. */
    environment = extend(environment, "TSAN_OPTIONS", "die_after_fork=0", NULL);
    for (char **assignment = settings->for_job; *assignment; assignment++) {
        g_auto(GStrv) parts = g_strsplit(*assignment, "=", 2);
        environment = g_environ_setenv(environment, parts[0], parts[1], TRUE);
    }
    return g_steal_pointer(&environment);
}

char **run_environment_join(char **environment, const char *token, const char *runtime_dir)
{
    environment = g_environ_setenv(environment, "PERFD_JOB", token, TRUE);
    return g_environ_setenv(environment, "PERFD_RUNTIME_DIR", runtime_dir, TRUE);
}
