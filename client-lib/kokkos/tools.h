/* The other Kokkos tools: those behind perfd in Kokkos's list, and those that the filter loads. */
#ifndef PERFD_KOKKOS_TOOLS_H
#define PERFD_KOKKOS_TOOLS_H

#include "client-lib/kokkos/interface.h"

#define TOOLS_MAX 32

/* NOLINTNEXTLINE(bugprone-macro-parentheses): they are parts of a declaration */
#define DECLARE_CALLBACK(name, parameters) void(*name) parameters;

struct tool {
    ENTRY_POINTS(DECLARE_CALLBACK) /* NULL where it has none */
    void *handle;
    const char *path;
    bool is_listed;
    bool wants_fences;    /* only a listed one may; the filter decides for the others */
    uint32_t filter_bits; /* as in a verdict */
};

/* Written only while Kokkos starts and ends. A set of tools has bit N for list[N]. */
extern struct tools {
    uint32_t all;
    void (*fence)(uint32_t device); /* NULL where Kokkos offers none, and then fences by itself */
    struct tool list[TOOLS_MAX];
} tools;

/* The tool that this thread has called, while it runs. */
extern _Thread_local const struct tool *running_tool;

/* Load and initialise them. The arguments are those of kokkosp_init_library. */
void tools_start(int position, uint64_t version, uint32_t device_count, void *devices);

/* Wait for all devices. Nobody hears of it. */
void tools_fence(uint32_t device);

static inline uint32_t tool_index(const struct tool *tool)
{
    return (uint32_t)(tool - tools.list);
}

/* Take the first tool out of `set`, as the running one. NULL after the last, so do not break. */
static inline struct tool *tools_next(uint32_t *set)
{
    struct tool *tool = *set ? &tools.list[__builtin_ctz(*set)] : NULL;
    *set &= *set - 1;
    running_tool = tool;
    return tool;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `callback` is a member's name */

/* Make a call such as `profile_event, (name)` of each tool that has it. Arguments may use `tool`.
 */
#define FORWARD(callback, arguments)                                                               \
    do {                                                                                           \
        uint32_t rest = tools.all;                                                                 \
        for (const struct tool *tool; (tool = tools_next(&rest));)                                 \
            if (tool->callback)                                                                    \
                tool->callback arguments;                                                          \
    } while (0)

/* Begins each entry point. An event that a tool causes goes to it alone, as if it were the only
 * one. That includes its calls of its own entry points, which the loader binds to perfd's. */
#define RETURN_IF_FROM_TOOL(callback, arguments)                                                   \
    do {                                                                                           \
        const struct tool *cause = running_tool;                                                   \
        if (cause && cause->callback)                                                              \
            cause->callback arguments;                                                             \
        if (cause)                                                                                 \
            return;                                                                                \
    } while (0)

/* All that a tool needs to see of an event that has no ids. */
#define PASS_ON(callback, arguments)                                                               \
    RETURN_IF_FROM_TOOL(callback, arguments);                                                      \
    FORWARD(callback, arguments)

/* NOLINTEND(bugprone-macro-parentheses) */

#endif
