#include "cli/run/run_environment.h"

#include <glib.h>

#include "cli/adapters/kokkos.h"
#include "cli/adapters/libomp.h"
#include "cli/adapters/python.h"
#include "cli/adapters/wrap_store.h"
#include "cli/base/installation.h"
#include "lib/wire/launcher.h"
#include "lib/wire/settings.h"
#include "schema/kokkos.h"

#define ASAN_SETTING "verify_asan_link_order=0"
#define TSAN_SETTING "die_after_fork=0"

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
    environment = extend(environment, "ASAN_OPTIONS", ASAN_SETTING, NULL);
    /* ThreadSanitizer would end a forked child for the reporter thread that its parent had. */
    environment = extend(environment, "TSAN_OPTIONS", TSAN_SETTING, NULL);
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

char **run_environment_offer(char **environment, const char *id)
{
    g_autofree char *perfctl = installation_program("perfctl", &(struct error){0});
    if (perfctl)
        environment = g_environ_setenv(environment, LAUNCH_RUNNER_VARIABLE, perfctl, TRUE);
    return g_environ_setenv(environment, RUN_JOB_ID_VARIABLE, id, TRUE);
}

static void take_setting(json_t *used, const char *name, const char *variable)
{
    const char *value = g_getenv(variable);
    if (value && value[0] && !setting_is_off(value))
        json_object_set_new(used, name, json_string(value));
}

char **run_environment_inherit(char **command)
{
    struct error err;
    json_auto_t *used = json_object();
    const struct run_settings settings = {
        .command = command, .used = used, .for_job = (char *[]){NULL}};
    take_setting(used, "wrap", "PERFD_WRAP");
    take_setting(used, "openmp", "PERFD_OPENMP");
    char **environment = run_environment_create(&settings, &err);
    json_object_clear(used);
    return environment ? environment : run_environment_create(&settings, &err);
}

/* Drops perfd's libraries from a list, and the entry `other`, which may be NULL. */
static char **retract(char **environment, const char *variable, const char *separator,
                      const char *other)
{
    const char *old = g_environ_getenv(environment, variable);
    g_auto(GStrv) entries = g_strsplit(old ? old : "", separator, -1);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (char **entry = entries; *entry; entry++) {
        g_autofree char *file = g_path_get_basename(*entry);
        const bool is_library = g_str_has_prefix(file, "libperfd") && strstr(file, ".so");
        if (!is_library && g_strcmp0(*entry, other) != 0)
            g_strv_builder_add(builder, *entry);
    }
    g_auto(GStrv) kept = g_strv_builder_end(builder);
    g_autofree char *value = g_strjoinv(separator, kept);
    if (g_strv_length(kept) == g_strv_length(entries))
        return environment;
    return kept[0] ? g_environ_setenv(environment, variable, value, TRUE)
                   : g_environ_unsetenv(environment, variable);
}

char **run_environment_leave(char **environment)
{
    const bool has_libomp = g_environ_getenv(environment, "PERFD_OPENMP");
    g_autofree char *libomp = has_libomp ? libomp_find(&(struct error){0}) : NULL;
    g_autofree char *package_root = python_package_root();
    environment = retract(environment, "LD_PRELOAD", ":", libomp);
    environment = retract(environment, "PYTHONPATH", ":", package_root);
    environment = retract(environment, "ASAN_OPTIONS", ":", ASAN_SETTING);
    environment = retract(environment, "TSAN_OPTIONS", ":", TSAN_SETTING);
    environment = retract(environment, KOKKOS_TOOLS_VARIABLE, ";", NULL);
    environment = retract(environment, KOKKOS_OLD_TOOLS_VARIABLE, ";", NULL);
    environment = g_environ_unsetenv(environment, "PERFD_RUNTIME_DIR");
    return g_environ_unsetenv(environment, "PERFD_FILTER");
}
