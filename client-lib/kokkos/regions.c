/* Kokkos's regions, whose ends have no names. */
#include <stdatomic.h>

#include "client-lib/core/adapter.h"
#include "client-lib/kokkos/calls.h"
#include "client-lib/kokkos/tools.h"

#define DEPTH_MAX 1024

static _Thread_local struct {
    size_t depth;
    const void *last_pushed;
    const void *handles[DEPTH_MAX];
    uint8_t calls_outside[DEPTH_MAX];
} regions;

/* Of all threads, since many tools keep one stack for them all. */
static atomic_long open_in_tools;

static void fence_for_tools(void)
{
    for (uint32_t rest = tools.all; rest; rest &= rest - 1) {
        const struct tool *tool = &tools.list[__builtin_ctz(rest)];
        if (tool->wants_fences && (tool->push_profile_region || tool->pop_profile_region)) {
            tools_fence(0);
            return;
        }
    }
}

void kokkosp_push_profile_region(const char *name)
{
    RETURN_IF_FROM_TOOL(push_profile_region, (name));
    if (tools.all) {
        fence_for_tools();
        atomic_fetch_add(&open_in_tools, 1);
        FORWARD(push_profile_region, (name));
    }
    const size_t depth = regions.depth++;
    if (depth >= DEPTH_MAX) {
        perfd_warn("kokkos-deep", "Kokkos regions more than %d deep were not recorded", DEPTH_MAX);
        return;
    }
    regions.calls_outside[depth] = (uint8_t)calls_depth();
    regions.last_pushed = regions.handles[depth] = perfd_begin_handle(name);
}

static void pop(void)
{
    if (regions.depth == 0 && regions.last_pushed) {
        perfd_warn("kokkos-pop",
                   "a popRegion with no open region was ignored; the last region pushed was "
                   "\"%.150s\"",
                   perfd_text(regions.last_pushed));
    } else if (regions.depth == 0) {
        perfd_warn("kokkos-pop", "a popRegion was ignored, since its thread had pushed no region");
    } else if (--regions.depth < DEPTH_MAX) {
        calls_abandon(regions.calls_outside[regions.depth]);
        perfd_end_handle(regions.handles[regions.depth]);
    }
}

/* One pop too many crashes some tools. */
static bool is_open_in_tools(void)
{
    long open = atomic_load(&open_in_tools);
    while (open > 0 && !atomic_compare_exchange_weak(&open_in_tools, &open, open - 1))
        continue;
    return open > 0;
}

void kokkosp_pop_profile_region(void)
{
    RETURN_IF_FROM_TOOL(pop_profile_region, ());
    fence_for_tools();
    pop();
    if (is_open_in_tools())
        FORWARD(pop_profile_region, ());
}
