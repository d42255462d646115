/* The OMPT tool: what the runtime calls first, and the table of callbacks. */
#include <dlfcn.h>
#include <errno.h>

#include "client-lib/openmp/gomp.h"
#include "client-lib/openmp/other_tools.h"
#include "client-lib/openmp/runtime.h"
#include "client-lib/openmp/tasks.h"
#include "client-lib/openmp/teams.h"
#include "client-lib/openmp/waits.h"

static const struct {
    ompt_callbacks_t event;
    ompt_callback_t callback;
} callbacks[] = {
    {ompt_callback_thread_end, (ompt_callback_t)teams_on_thread_end},
    {ompt_callback_parallel_begin, (ompt_callback_t)teams_on_parallel_begin},
    {ompt_callback_parallel_end, (ompt_callback_t)teams_on_parallel_end},
    {ompt_callback_implicit_task, (ompt_callback_t)teams_on_implicit_task},
    {ompt_callback_work, (ompt_callback_t)teams_on_work},
    {ompt_callback_task_create, (ompt_callback_t)tasks_on_create},
    {ompt_callback_task_schedule, (ompt_callback_t)tasks_on_schedule},
    {ompt_callback_sync_region_wait, (ompt_callback_t)waits_on_sync},
    {ompt_callback_mutex_acquire, (ompt_callback_t)waits_on_acquire},
    {ompt_callback_mutex_acquired, (ompt_callback_t)waits_on_acquired},
    {ompt_callback_nest_lock, (ompt_callback_t)waits_on_nest_lock},
};

static bool is_started;

static int initialize(ompt_function_lookup_t lookup, int device, ompt_data_t *tool_data)
{
    (void)device, (void)tool_data;
    const int saved_errno = errno;
    ompt_set_callback_t set_callback = (ompt_set_callback_t)lookup("ompt_set_callback");
    constructs_init();
    runtime_init((const void *)lookup);
    for (size_t i = 0; set_callback && i < sizeof callbacks / sizeof *callbacks; i++)
        if (set_callback(callbacks[i].event, callbacks[i].callback) < ompt_set_sometimes_paired)
            perfd_warn("openmp-events", "OpenMP figures are incomplete: this runtime does not "
                                        "report every construct; LLVM's libomp does");
    dlerror();
    errno = saved_errno;
    return set_callback != NULL;
}

static void finalize(ompt_data_t *tool_data)
{
    (void)tool_data;
}

PERFD_API ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime);

ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime)
{
    static ompt_start_tool_result_t ours = {.initialize = initialize, .finalize = finalize};
    ompt_start_tool_result_t *result;
    const int saved_errno = errno;
    is_started = true;
    if (!other_tools_start(version, runtime, &result))
        result = &ours;
    dlerror();
    errno = saved_errno;
    return result;
}

__attribute__((constructor)) static void start(void)
{
    const int saved_errno = errno;
    if (!is_started)
        other_tools_check_order();
    if (dlsym(RTLD_DEFAULT, "__kmpc_fork_call"))
        gomp_hand_over();
    dlerror();
    errno = saved_errno;
}

__attribute__((destructor)) static void finish(void)
{
    const int saved_errno = errno;
    if (!is_started)
        gomp_hint();
    errno = saved_errno;
}
