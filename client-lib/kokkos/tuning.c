/* perfd tunes nothing, and only passes these on. */
#include "client-lib/core/adapter.h"
#include "client-lib/kokkos/tools.h"

static void bar_from_tuning(struct tool *tool, const struct tool *owner)
{
    perfd_warn("kokkos-tuners",
               "the Kokkos tool %.150s does not tune: Kokkos has room for one tuner's data, and "
               "%.150s uses it",
               tool->path, owner->path);
    tool->declare_input_type = tool->declare_output_type = NULL;
    tool->request_values = NULL;
    tool->begin_context = NULL;
    tool->end_context = NULL;
    tool->declare_optimization_goal = NULL;
}

/* A variable has one pointer for a tool's data, and a second tool would take the first one's for
 * its own. */
static void declare(bool is_input, const char *name, size_t type, struct variable_info *info)
{
    static const struct tool *owner;
    uint32_t rest = tools.all;
    for (struct tool *tool; (tool = tools_next(&rest));) {
        type_declarer *callback = is_input ? tool->declare_input_type : tool->declare_output_type;
        void *before = info->tool_data;
        if (callback)
            callback(name, type, info);
        if (info->tool_data == before || tool == owner)
            continue;
        if (owner) {
            info->tool_data = before;
            bar_from_tuning(tool, owner);
        } else {
            owner = tool;
        }
    }
}

void kokkosp_declare_input_type(const char *name, size_t type, struct variable_info *info)
{
    RETURN_IF_FROM_TOOL(declare_input_type, (name, type, info));
    declare(true, name, type, info);
}

void kokkosp_declare_output_type(const char *name, size_t type, struct variable_info *info)
{
    RETURN_IF_FROM_TOOL(declare_output_type, (name, type, info));
    declare(false, name, type, info);
}

void kokkosp_request_values(size_t context, size_t input_count, const struct variable_value *inputs,
                            size_t output_count, struct variable_value *outputs)
{
    PASS_ON(request_values, (context, input_count, inputs, output_count, outputs));
}

void kokkosp_begin_context(size_t context)
{
    PASS_ON(begin_context, (context));
}

void kokkosp_end_context(size_t context, struct variable_value result)
{
    PASS_ON(end_context, (context, result));
}

void kokkosp_declare_optimization_goal(size_t context, struct optimization_goal goal)
{
    PASS_ON(declare_optimization_goal, (context, goal));
}
