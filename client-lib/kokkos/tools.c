#include "client-lib/kokkos/tools.h"

#include <dlfcn.h>
#include <stdlib.h>

#include "client-lib/core/adapter.h"
#include "schema/kokkos.h"

#define LIST_MAX 64

struct tools tools;
_Thread_local const struct tool *running_tool;

/* Stands in as the running tool where events are to reach no one. */
static const struct tool nobody;

/* Kokkos's list, and what it passed to perfd. */
struct start {
    char *entries[LIST_MAX];
    int entry_count;
    uint64_t version;
    uint32_t device_count;
    void *devices;
};

void tools_fence(uint32_t device)
{
    if (!tools.fence)
        return;
    running_tool = &nobody;
    tools.fence(device);
    running_tool = NULL;
}

static bool find_callbacks(struct tool *tool)
{
    bool has_any = false;
#define FIND(name, parameters) has_any |= (tool->name = dlsym(tool->handle, "kokkosp_" #name)) != 0;
    ENTRY_POINTS(FIND)
    return has_any;
}

static struct tool *refuse(const char *path, const char *reason)
{
    perfd_warn("kokkos-tool", "the Kokkos tool %.150s was not loaded: %.250s", path, reason);
    return NULL;
}

static struct tool *known_as(const void *handle)
{
    for (int i = 0; i < __builtin_popcount(tools.all); i++)
        if (tools.list[i].handle == handle)
            return &tools.list[i];
    return NULL;
}

/* A tool that is named twice is one tool. RTLD_LOCAL keeps the variables of two tools apart. */
static struct tool *load(const char *path, int position, const struct start *start)
{
    const int count = __builtin_popcount(tools.all);
    if (count == TOOLS_MAX)
        return refuse(path, "there are too many tools");
    struct tool loaded = {.handle = dlopen(path, RTLD_NOW | RTLD_LOCAL), .path = path};
    if (!loaded.handle)
        return refuse(path, dlerror());
    struct tool *tool = known_as(loaded.handle);
    if (tool)
        return tool;
    if (!find_callbacks(&loaded))
        return refuse(path, "it has no kokkosp_ functions");
    if (loaded.init_library == kokkosp_init_library)
        return NULL;
    tool = &tools.list[count];
    *tool = loaded;
    tools.all |= 1U << count;
    running_tool = tool;
    if (tool->init_library)
        tool->init_library(position, start->version, start->device_count, start->devices);
    running_tool = &nobody;
    return tool;
}

/* Whether a listed tool has loaded this one as its child, as a filter or a sampler does. */
static bool is_taken(const char *path, const struct start *start, int first)
{
    void *handle = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    if (!handle || known_as(handle))
        return false;
    for (int i = first + 1; i < start->entry_count; i++)
        if (dlopen(start->entries[i], RTLD_LAZY | RTLD_NOLOAD) == handle)
            return true;
    return false;
}

/* Each gets its own position in the list, by which it finds its child if it wants one. */
static void load_listed(const struct start *start, int first)
{
    for (int i = first; i < start->entry_count; i++) {
        const char *path = start->entries[i];
        if (kokkos_is_adapter(path) || (i > first && is_taken(path, start, first)))
            continue;
        struct tool *tool = load(path, i, start);
        if (tool)
            tool->is_listed = tool->wants_fences = true;
    }
}

/* They are told that they are the last of the list, so that none looks for a child there. */
static void load_from_filter(const struct start *start, int first)
{
    const int last = start->entry_count ? start->entry_count - 1 : 0;
    const char *path;
    for (uint32_t i = 0; (path = perfd_tool_path(i)); i++) {
        if (kokkos_is_adapter(path))
            continue;
        struct tool *tool = is_taken(path, start, first)
                                ? refuse(path, "another tool of the list has it as its child")
                                : load(path, last, start);
        if (tool)
            tool->filter_bits |= 1U << i;
    }
}

/* False unless this is the list that Kokkos found perfd in. The text stays, as the tools' names. */
static bool read_list(struct start *start, const char *variable, int position)
{
    const char *value = secure_getenv(variable);
    char *text = value ? perfd_allocate(strlen(value) + 1) : NULL, *rest = NULL;
    int count = 0;
    if (!text)
        return false;
    memcpy(text, value, strlen(value) + 1);
    for (char *entry; count < LIST_MAX && (entry = strtok_r(count ? NULL : text, ";", &rest));)
        start->entries[count++] = entry;
    if (position < 0 || position >= count || !kokkos_is_adapter(start->entries[position]))
        return false;
    start->entry_count = count;
    return true;
}

void tools_start(int position, uint64_t version, uint32_t device_count, void *devices)
{
    struct start start = {.version = version, .device_count = device_count, .devices = devices};
    running_tool = &nobody;
    if (read_list(&start, KOKKOS_TOOLS_VARIABLE, position) ||
        read_list(&start, KOKKOS_OLD_TOOLS_VARIABLE, position))
        load_listed(&start, position + 1);
    load_from_filter(&start, position + 1);
    running_tool = NULL;
    dlerror();
}
