/* A Kokkos tool that prints each event as "NAME: event ...", with the types of Kokkos's own header.
 * -DNAME=... and -DFIRST_ID=... tell copies apart, and these change its manners:
 *   NO_FENCES  asks for no global fences, and makes one of its own at each profile event
 *   POINTER    takes the programming interface by pointer, as kokkos-tools' sampler does
 *   PARENT     loads the next tool of the list, and gives it parallel_for
 *   TUNER      keeps data of its own in each tuning variable */
#include <dlfcn.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <trilinos/impl/Kokkos_Profiling_C_Interface.h>

#ifndef NAME
#define NAME "tool"
#define FIRST_ID 100
#endif

#define SAY(...) (printf(NAME ": " __VA_ARGS__), puts(""), fflush(stdout))

typedef struct Kokkos_Profiling_SpaceHandle space;

uint64_t next_id = FIRST_ID; /* global, so that copies would share it if the loader let them */
static struct Kokkos_Tools_ToolProgrammingInterface actions;
static void *child;

void kokkosp_init_library(int position, uint64_t version, uint32_t count, void *devices)
{
    (void)count, (void)devices;
    SAY("init %d %" PRIu64, position, version);
#ifdef PARENT
    char *path = strtok(strdup(getenv("KOKKOS_TOOLS_LIBS")), ";");
    for (int i = 0; i <= position; i++)
        path = strtok(NULL, ";");
    if (path && (child = dlopen(path, RTLD_NOW | RTLD_GLOBAL)))
        ((Kokkos_Profiling_initFunction)dlsym(child, __func__))(position + 1, version, 0, NULL);
#endif
}

void kokkosp_finalize_library(void)
{
    SAY("finalize");
}

void kokkosp_parse_args(int argc, char **argv)
{
    SAY("args %d %s", argc, argc > 1 ? argv[argc - 1] : "-");
}

void kokkosp_print_help(char *program)
{
    SAY("help %s", program);
}

#ifdef NO_FENCES
void kokkosp_request_tool_settings(uint32_t count, struct Kokkos_Tools_ToolSettings *settings)
{
    settings->requires_global_fencing = count == 0;
}
#endif

#ifdef POINTER
void kokkosp_provide_tool_programming_interface(uint32_t count, const __typeof__(actions) *given)
{
    actions.fence = count ? given->fence : NULL;
}
#else
void kokkosp_provide_tool_programming_interface(uint32_t count, __typeof__(actions) given)
{
    actions.fence = count ? given.fence : NULL;
}
#endif

static void begin(const char *what, const char *label, uint32_t device, uint64_t *id)
{
    *id = next_id++;
    SAY("begin %s %" PRIu64 " %" PRIx32 " %s", what, *id, device, label);
}

void kokkosp_begin_parallel_for(const char *label, uint32_t device, uint64_t *id)
{
    begin("for", label, device, id);
    if (child)
        ((Kokkos_Profiling_beginFunction)dlsym(child, __func__))(label, device, &(uint64_t){0});
}

void kokkosp_end_parallel_for(uint64_t id)
{
    SAY("end %" PRIu64, id);
}

/* Small tools often share code by calling their own entry points. */
#define PAIR(suffix, what)                                                                         \
    void kokkosp_begin_##suffix(const char *label, uint32_t device, uint64_t *id)                  \
    {                                                                                              \
        begin(what, label, device, id);                                                            \
    }                                                                                              \
    void kokkosp_end_##suffix(uint64_t id)                                                         \
    {                                                                                              \
        kokkosp_end_parallel_for(id);                                                              \
    }

PAIR(parallel_reduce, "reduce")
PAIR(parallel_scan, "scan")
PAIR(fence, "fence")

void kokkosp_push_profile_region(const char *name)
{
    SAY("push %s", name);
}

void kokkosp_pop_profile_region(void)
{
    SAY("pop");
}

void kokkosp_allocate_data(space where, const char *label, const void *data, uint64_t bytes)
{
    SAY("allocate %s %" PRIu64 " %d %s", where.name, bytes, data != NULL, label);
}

void kokkosp_deallocate_data(space where, const char *label, const void *data, uint64_t bytes)
{
    SAY("deallocate %s %" PRIu64 " %d %s", where.name, bytes, data != NULL, label);
}

void kokkosp_begin_deep_copy(space to, const char *to_label, const void *to_data, space from,
                             const char *from_label, const void *from_data, uint64_t bytes)
{
    SAY("copy %" PRIu64 " %s %s %s %s %d", bytes, from.name, from_label, to.name, to_label,
        to_data != from_data);
}

void kokkosp_end_deep_copy(void)
{
    SAY("copied");
}

void kokkosp_create_profile_section(const char *name, uint32_t *id)
{
    *id = (uint32_t)next_id++;
    SAY("create %" PRIu32 " %s", *id, name);
}

#define OF_SECTION(verb)                                                                           \
    void kokkosp_##verb##_profile_section(uint32_t id)                                             \
    {                                                                                              \
        SAY(#verb " %" PRIu32, id);                                                                \
    }

OF_SECTION(start)
OF_SECTION(stop)
OF_SECTION(destroy)

void kokkosp_profile_event(const char *name)
{
    SAY("event %s", name);
#ifdef NO_FENCES
    actions.fence(0);
#endif
}

void kokkosp_dual_view_sync(const char *label, const void *data, bool is_device)
{
    SAY("sync %s %d %d", label, data != NULL, is_device);
}

void kokkosp_dual_view_modify(const char *label, const void *data, bool is_device)
{
    SAY("modify %s %d %d", label, data != NULL, is_device);
}

void kokkosp_declare_metadata(const char *key, const char *value)
{
    SAY("metadata %s %s", key, value);
}

void kokkosp_declare_input_type(const char *name, size_t id, struct Kokkos_Tools_VariableInfo *info)
{
    SAY("type %s %zu %d", name, id, (int)info->category);
#ifdef TUNER
    info->toolProvidedInfo = NAME;
#endif
}

void kokkosp_declare_output_type(const char *name, size_t id,
                                 struct Kokkos_Tools_VariableInfo *info)
{
    kokkosp_declare_input_type(name, id, info);
}

void kokkosp_request_values(size_t context, size_t input_count,
                            const struct Kokkos_Tools_VariableValue *inputs, size_t output_count,
                            struct Kokkos_Tools_VariableValue *outputs)
{
    SAY("request %zu %zu %" PRId64 " %zu", context, input_count, inputs->value.int_value,
        output_count);
#ifdef TUNER
    SAY("owner %s", (const char *)outputs->metadata->toolProvidedInfo);
#endif
    outputs->value.int_value += FIRST_ID;
}

void kokkosp_begin_context(size_t context)
{
    SAY("context %zu", context);
}

void kokkosp_end_context(size_t context, struct Kokkos_Tools_VariableValue result)
{
    SAY("result %zu %s %d", context, result.value.string_value, (int)result.metadata->category);
}

void kokkosp_declare_optimization_goal(size_t context, struct Kokkos_Tools_OptimzationGoal goal)
{
    SAY("goal %zu %zu %d", context, goal.type_id, (int)goal.goal);
}
