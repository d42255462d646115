#include "client-lib/openmp/other_tools.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "client-lib/core/adapter.h"
#include "client-lib/openmp/loaded.h"

#define ENTRY_POINT "ompt_start_tool"

typedef ompt_start_tool_result_t *starter(unsigned version, const char *runtime);

struct offer {
    unsigned version;
    const char *runtime;
    ompt_start_tool_result_t *result;
};

static void warn_of(const char *tool)
{
    perfd_warn("openmp-tool",
               "OpenMP is not recorded: the runtime takes one OMPT tool, and %.200s has its own; "
               "run without that tool to see OpenMP here",
               tool);
}

static bool is_in_this_library(const void *address)
{
    Dl_info theirs, ours;
    return dladdr(address, &theirs) && dladdr((void *)warn_of, &ours) &&
           theirs.dli_fbase == ours.dli_fbase;
}

/* libomp has an entry point too, which only passes the question on. */
static starter *tool_in(const struct loaded *loaded)
{
    void *start = loaded_symbol(loaded, ENTRY_POINT);
    bool is_tool =
        start && !is_in_this_library(start) && !loaded_symbol(loaded, "__kmpc_fork_call");
    return is_tool ? (starter *)start : NULL;
}

static bool accepts(starter *start, const char *name, struct offer *offer)
{
    offer->result = start ? start(offer->version, offer->runtime) : NULL;
    if (offer->result)
        warn_of(name);
    return offer->result;
}

static bool loaded_accepts(const struct loaded *loaded, void *offer)
{
    return accepts(tool_in(loaded), loaded->name, offer);
}

static bool library_accepts(const char *path, struct offer *offer)
{
    void *handle = dlopen(path, RTLD_LAZY);
    if (!handle)
        return false;
    void *start = dlsym(handle, ENTRY_POINT);
    if (start && !is_in_this_library(start) && accepts((starter *)start, path, offer))
        return true;
    dlclose(handle);
    return false;
}

static bool listed_accepts(struct offer *offer)
{
    const char *list = secure_getenv("OMP_TOOL_LIBRARIES");
    for (size_t length; list && *list; list += length + (list[length] == ':')) {
        char path[PATH_MAX];
        length = strcspn(list, ":");
        (void)snprintf(path, sizeof path, "%.*s", (int)length, list);
        if (length && library_accepts(path, offer))
            return true;
    }
    return false;
}

bool other_tools_start(unsigned version, const char *runtime, ompt_start_tool_result_t **result)
{
    /* A tool that passes the question on to the next one leads back here. */
    static bool is_asking;
    struct offer offer = {version, runtime, NULL};
    *result = NULL;
    if (is_asking)
        return true;
    is_asking = true;
    bool is_taken = loaded_find(loaded_accepts, &offer) || listed_accepts(&offer);
    is_asking = false;
    *result = offer.result;
    /* When no tool answers, libomp starts Archer, without which ThreadSanitizer sees false races.
     */
    if (!is_taken && (is_taken = dlsym(RTLD_DEFAULT, "__tsan_init")))
        warn_of("ThreadSanitizer");
    return is_taken;
}

static bool comes_first(const struct loaded *loaded, void *first)
{
    bool is_first = (void *)tool_in(loaded) == first;
    if (is_first)
        warn_of(loaded->name);
    return is_first;
}

void other_tools_check_order(void)
{
    void *first = dlsym(RTLD_DEFAULT, ENTRY_POINT);
    if (first && !is_in_this_library(first))
        loaded_find(comes_first, first);
}
