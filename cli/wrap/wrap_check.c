/* The check runs in a second perfctl, with the wrapper preloaded as in a job. Since perfctl is
 * never measured, no job comes of it. */
#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/base/command.h"
#include "cli/base/fields.h"
#include "cli/base/installation.h"
#include "cli/run/run_environment.h"
#include "cli/wrap/wrap.h"
#include "client-lib/library/perfd-wrap.h"

#define VARIABLE "PERFD_WRAP_CHECK"
#define TIME_LIMIT_S 60

static bool is_in_wrapper(const void *address)
{
    Dl_info place;
    return address && dladdr(address, &place) && strstr(place.dli_fname, "libperfd-wrap-");
}

static G_GNUC_NORETURN void refuse(const char *symbol, const char *fault)
{
    fprintf(stderr, "%s %s\n", symbol, fault);
    _exit(EXIT_FAILURE);
}

/* A library may need what only its own programs provide, so one that does not load is no fault. */
static void *load(json_t *failures, const char *path)
{
    void *library = json_object_get(failures, path) ? NULL : dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    if (!library && !json_object_get(failures, path)) {
        json_object_set_new(failures, path, json_true());
        printf(VARIABLE "%s\n", dlerror());
    }
    return library;
}

void wrap_check_if_asked(void)
{
    const char *path = g_getenv(VARIABLE);
    if (!path)
        return;
    alarm(TIME_LIMIT_S); /* a library's constructor may wait for ever */
    json_t *wrapped = json_object_get(json_load_file(path, 0, NULL), "wrapped");
    json_t *failures = json_object();
    if (!wrapped)
        refuse(path, "cannot be read");
    for (size_t i = 0; i < json_array_size(wrapped); i++) {
        const json_t *function = json_array_get(wrapped, i);
        const char *symbol = text_at(function, "symbol");
        const char *version = text_or(function, "version", PERFD_WRAP_VERSION);
        if (!dlvsym(RTLD_DEFAULT, symbol, version))
            refuse(symbol, "is not exported by the wrapper");
        void *library = load(failures, text_at(function, "library"));
        if (library && !is_in_wrapper(dlsym(library, symbol)))
            refuse(symbol, "does not pass through the wrapper");
    }
    fflush(stdout);
    _exit(EXIT_SUCCESS);
}

bool wrap_check(const char *directory, const char *name, struct error *err)
{
    g_autofree char *library = wrap_store_library(directory, name);
    g_autofree char *about = wrap_store_description(directory, name);
    g_autofree char *self = installation_program("perfctl", err);
    g_autofree char *runtime = self ? installation_library(WRAP_RUNTIME, err) : NULL;
    if (!runtime)
        return false;
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), VARIABLE, about, TRUE);
    environment = run_environment_preload(run_environment_preload(environment, library), runtime);
    g_autofree char *output = wrap_run_tool((char *[]){self, "wrap", NULL}, environment, err);
    if (!output)
        return error_set(err, ERROR_FAILED, "the wrapper %s failed its check: %s", name,
                         err->message);
    g_auto(GStrv) lines = g_strsplit(output, "\n", -1);
    for (GStrv line = lines; *line; line++)
        if (g_str_has_prefix(*line, VARIABLE))
            say("warning: the wrapper was checked without a library that does not load by itself: "
                "%s",
                *line + strlen(VARIABLE));
    return true;
}
