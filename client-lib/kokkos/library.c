/* The adapter's start and end, and what Kokkos settles with its tools at the start. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "client-lib/core/adapter.h"
#include "client-lib/kokkos/calls.h"
#include "client-lib/kokkos/lock.h"
#include "client-lib/kokkos/sections.h"
#include "client-lib/kokkos/tools.h"

#define ARGUMENTS_BYTES_MAX 1024

void kokkosp_init_library(int position, uint64_t version, uint32_t device_count, void *devices)
{
    static bool is_started; /* a process may have several copies of Kokkos */
    RETURN_IF_FROM_TOOL(init_library, (position, version, device_count, devices));
    if (is_started)
        return;
    is_started = true;
    const int saved_errno = errno;
    lock_init();
    sections_init();
    tools_start(position, version, device_count, devices);
    errno = saved_errno;
}

void kokkosp_finalize_library(void)
{
    RETURN_IF_FROM_TOOL(finalize_library, ());
    calls_abandon(0);
    sections_finish();
    FORWARD(finalize_library, ());
    tools.all = 0;
}

void kokkosp_request_tool_settings(uint32_t count, struct tool_settings *settings)
{
    RETURN_IF_FROM_TOOL(request_tool_settings, (count, settings));
    uint32_t rest = tools.all;
    for (struct tool *tool; (tool = tools_next(&rest));) {
        struct tool_settings theirs = {.requires_global_fencing = true};
        if (tool->request_tool_settings)
            tool->request_tool_settings(count, &theirs);
        tool->wants_fences = tool->is_listed && theirs.requires_global_fencing;
    }
    settings->requires_global_fencing = false;
}

/* Kokkos passes the actions by value, but kokkos-tools' sampler takes a pointer. On x86-64 the one
 * goes on the stack and the other in a register, so one call serves both; on AArch64 they are the
 * same. */
static void provide(const struct tool *tool, uint32_t count, struct actions *actions)
{
#ifdef __x86_64__
    typedef void either(uint32_t, struct actions *, struct actions);
    ((either *)(void (*)(void))tool->provide_tool_programming_interface)(count, actions, *actions);
#else
    tool->provide_tool_programming_interface(count, *actions);
#endif
}

void kokkosp_provide_tool_programming_interface(uint32_t count, struct actions actions)
{
    static struct actions kept;
    RETURN_IF_FROM_TOOL(provide_tool_programming_interface, (count, actions));
    kept = actions;
    tools.fence = count ? actions.fence : NULL;
    uint32_t rest = tools.all;
    for (const struct tool *tool; (tool = tools_next(&rest));)
        if (tool->provide_tool_programming_interface)
            provide(tool, count, &kept);
}

static void note_arguments(int argc, char **argv)
{
    char text[ARGUMENTS_BYTES_MAX];
    size_t used = 0;
    for (int i = 1; i < argc && used < sizeof text; i++)
        used += (size_t)snprintf(text + used, sizeof text - used, i > 1 ? " %s" : "%s", argv[i]);
    if (used)
        perfd_metadata("kokkos_tools_args", text);
}

void kokkosp_parse_args(int argc, char **argv)
{
    RETURN_IF_FROM_TOOL(parse_args, (argc, argv));
    note_arguments(argc, argv);
    FORWARD(parse_args, (argc, argv));
}

void kokkosp_print_help(char *program)
{
    RETURN_IF_FROM_TOOL(print_help, (program));
    puts("perfd records this program's Kokkos events; see them with `perfctl report`.\n"
         "It takes its settings from `perfctl run`, and passes --kokkos-tools-args on to other "
         "tools.");
    FORWARD(print_help, (program));
}
