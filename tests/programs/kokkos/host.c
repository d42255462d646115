/* Stands in for a current Kokkos with an asynchronous device: it loads a tool as Kokkos does, and
 * makes the events that the lines of stdin name. A launch only queues its time, and a fence sleeps
 * until the queue is empty and prints "host: fence". A command's last operand may have blanks. */
#include <dlfcn.h>
#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <trilinos/impl/Kokkos_Profiling_C_Interface.h>
#include <unistd.h>

#define VERSION 20240906
#define CUDA_DEVICE 0x2000001

/* Every callback must leave errno alone, unless another tool is there to change it. */
#define CALL(type, name, ...)                                                                      \
    do {                                                                                           \
        type callback = (type)dlsym(tool, name);                                                   \
        errno = EDOM;                                                                              \
        if (callback)                                                                              \
            callback(__VA_ARGS__);                                                                 \
        has_lost_errno |= errno != EDOM;                                                           \
    } while (0)
#define PROFILING(type, name, ...) CALL(Kokkos_Profiling_##type##Function, name, __VA_ARGS__)
#define TOOLS(type, name, ...) CALL(Kokkos_Tools_##type##Function, name, __VA_ARGS__)

static void *tool;
static struct Kokkos_Tools_ToolSettings settings = {.requires_global_fencing = true};
static uint32_t device = CUDA_DEVICE, sections[100];
static _Thread_local bool has_lost_errno;
static _Thread_local double idle_at_s;
static _Thread_local uint64_t open_ids[100];
static _Thread_local int open_count;
static _Thread_local char *operands;

static void run(char *line);

static const char *word(void)
{
    const char *found = strsep(&operands, " ");
    return found ? found : "";
}

static const char *rest(void)
{
    return operands ? operands : "";
}

static uint64_t number(void)
{
    return strtoull(word(), NULL, 0);
}

static struct Kokkos_Profiling_SpaceHandle space(void)
{
    struct Kokkos_Profiling_SpaceHandle handle = {.name[63] = '!'};
    strncpy(handle.name, word(), 63);
    return handle;
}

static const char *entry(const char *verb, const char *noun)
{
    static _Thread_local char name[100];
    snprintf(name, sizeof name, "kokkosp_%s_%s", verb, noun);
    return name;
}

static double now_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void fence(const char *label)
{
    uint64_t id = 0;
    PROFILING(begin, "kokkosp_begin_fence", label, device, &id);
    puts("host: fence");
    while (now_s() < idle_at_s)
        usleep(1000);
    PROFILING(end, "kokkosp_end_fence", id);
}

static void fence_for_tool(uint32_t ignored)
{
    (void)ignored;
    fence("Kokkos::Tools::Experimental::Impl::tool_invoked_fence: Tool Requested Fence");
}

static void fence_if_asked(void)
{
    if (settings.requires_global_fencing)
        fence("Kokkos::Tools::invoke_kokkosp_callback: Kokkos Profile Tool Fence");
}

static void begin(const char *kind, const char *label)
{
    char *copy = strdup(label); /* as with Kokkos, it is gone after the call */
    fence_if_asked();
    PROFILING(begin, entry("begin_parallel", kind), copy, device, &open_ids[open_count++]);
    free(copy);
}

static void end(const char *kind)
{
    fence_if_asked();
    PROFILING(end, entry("end_parallel", kind), open_ids[--open_count]);
}

static void launch(const char *kind, double seconds)
{
    begin(kind, rest());
    idle_at_s = (idle_at_s > now_s() ? idle_at_s : now_s()) + seconds;
    end(kind);
}

static void tune(void)
{
    struct Kokkos_Tools_VariableInfo size = {.category = kokkos_value_ratio}, tile = size;
    struct Kokkos_Tools_VariableValue input = {1, {.int_value = 64}, &size};
    struct Kokkos_Tools_VariableValue output = {2, {.int_value = 8}, &tile};
    TOOLS(inputTypeDeclaration, "kokkosp_declare_input_type", "size", 1, &size);
    TOOLS(outputTypeDeclaration, "kokkosp_declare_output_type", "tile", 2, &tile);
    TOOLS(contextBegin, "kokkosp_begin_context", 5);
    TOOLS(optimizationGoalDeclaration, "kokkosp_declare_optimization_goal", 5,
          (struct Kokkos_Tools_OptimzationGoal){2, Kokkos_Tools_Maximize});
    TOOLS(requestValue, "kokkosp_request_values", 5, 1, &input, 1, &output);
    TOOLS(contextEnd, "kokkosp_end_context", 5,
          (struct Kokkos_Tools_VariableValue){2, {.string_value = "fast"}, &tile});
    printf("host: tile %" PRId64 "\n", output.value.int_value);
}

/* "COUNT COMMAND;COMMAND;..." */
static void *repeat(void *text)
{
    char *commands;
    for (long count = strtol(text, &commands, 10); count > 0; count--) {
        char *copy = strdup(commands + 1), *left = copy;
        while (left)
            run(strsep(&left, ";"));
        free(copy);
    }
    return NULL;
}

static void repeat_in_threads(void)
{
    pthread_t threads[16];
    const uint64_t count = number();
    for (uint64_t i = 0; i < count; i++)
        pthread_create(&threads[i], NULL, repeat, operands);
    for (uint64_t i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

static void repeat_in_child(void)
{
    if (fork() == 0) {
        repeat(operands);
        _exit(0);
    }
    wait(NULL);
}

#define IS(name) (strcmp(command, name) == 0)

static bool run_kernel_command(const char *command)
{
    if (IS("for") || IS("reduce") || IS("scan")) {
        launch(command, 0);
    } else if (IS("queue")) {
        launch("for", (double)number() / 1e3);
    } else if (IS("begin")) {
        begin("for", rest());
    } else if (IS("end")) {
        end("for");
    } else if (IS("throw")) {
        open_count--;
    } else if (IS("fence")) {
        fence(rest());
    } else if (IS("push")) {
        fence_if_asked();
        PROFILING(push, "kokkosp_push_profile_region", rest());
    } else if (IS("pop")) {
        fence_if_asked();
        PROFILING(pop, "kokkosp_pop_profile_region", );
    } else {
        return false;
    }
    return true;
}

static bool run_other_event(const char *command)
{
    if (IS("copy")) {
        const struct Kokkos_Profiling_SpaceHandle from = space(), to = space();
        PROFILING(beginDeepCopy, "kokkosp_begin_deep_copy", to, "b", &to, from, "a", &from,
                  number());
        PROFILING(endDeepCopy, "kokkosp_end_deep_copy", );
    } else if (IS("allocate") || IS("deallocate")) {
        const struct Kokkos_Profiling_SpaceHandle where = space();
        const uintptr_t given = number(), address = given ? given : (uintptr_t)&open_count;
        PROFILING(allocateData, entry(command, "data"), where, "a", (void *)address, number());
    } else if (IS("create")) {
        uint32_t *id = &sections[number()];
        PROFILING(createProfileSection, "kokkosp_create_profile_section", rest(), id);
    } else if (IS("start") || IS("stop") || IS("destroy")) {
        PROFILING(startProfileSection, entry(command, "profile_section"), sections[number()]);
    } else if (IS("event")) {
        PROFILING(profileEvent, "kokkosp_profile_event", rest());
    } else if (IS("sync") || IS("modify")) {
        const bool is_device = strcmp(word(), "device") == 0;
        PROFILING(dualViewSync, entry("dual_view", command), rest(), &tool, is_device);
    } else if (IS("metadata")) {
        const char *key = word();
        PROFILING(declareMetadata, "kokkosp_declare_metadata", key, rest());
    } else {
        return false;
    }
    return true;
}

static void run(char *line)
{
    operands = line;
    const char *command = word();
    if (run_kernel_command(command) || run_other_event(command))
        return;
    if (IS("tune"))
        tune();
    else if (IS("device"))
        device = (uint32_t)number();
    else if (IS("sleep"))
        usleep(1000 * number());
    else if (IS("clock"))
        printf("host: clock %.9f\n", now_s());
    else if (IS("say"))
        printf("host: %s\n", rest());
    else if (IS("repeat"))
        repeat(operands);
    else if (IS("threads"))
        repeat_in_threads();
    else if (IS("fork"))
        repeat_in_child();
    else
        exit(IS("exit") ? 0 : 2);
}

int main(int argc, char **argv)
{
    static char line[16384];
    const char *list = getenv("KOKKOS_TOOLS_LIBS");
    snprintf(line, sizeof line, "%s", list ? list : "");
    line[strcspn(line, ";")] = '\0';
    if (!(tool = dlopen(line, RTLD_NOW | RTLD_GLOBAL)))
        return puts(dlerror()), 2;
    setvbuf(stdout, NULL, _IOLBF, 0);
    PROFILING(init, "kokkosp_init_library", 0, VERSION, 0, NULL);
    TOOLS(requestToolSettings, "kokkosp_request_tool_settings", 1, &settings);
    TOOLS(provideToolProgrammingInterface, "kokkosp_provide_tool_programming_interface", 1,
          (struct Kokkos_Tools_ToolProgrammingInterface){.fence = fence_for_tool});
    PROFILING(parseArgs, "kokkosp_parse_args", argc, argv);
    while (fgets(line, sizeof line, stdin)) {
        line[strcspn(line, "\n")] = '\0';
        run(line);
    }
    PROFILING(finalize, "kokkosp_finalize_library", );
    if (has_lost_errno)
        puts("host: errno changed");
    return 0;
}
