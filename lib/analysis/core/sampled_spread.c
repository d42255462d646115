#include "lib/analysis/core/sampled_spread.h"

#include "lib/analysis/core/branches.h"
#include "lib/analysis/core/result.h"
#include "lib/base/text.h"

static bool find_function(const struct functions *functions, const json_t *name, uint32_t *function)
{
    for (*function = 0; *function < functions->names->len; ++*function) {
        json_auto_t *own = text_json(functions->names->pdata[*function]);
        if (json_equal(own, name))
            return true;
    }
    return false;
}

/* Samples then add to it. NULL for a name that no sample has. */
static const struct branch *branch_named(struct branches *branches, uint32_t row,
                                         const json_t *names)
{
    struct branch *branch =
        json_array_size(names) ? NULL : branch_for(branches, row, UNSAMPLED, NULL);
    for (size_t i = 0; i < json_array_size(names); i++) {
        uint32_t function;
        if (!find_function(branches->functions, json_array_get(names, i), &function))
            return NULL;
        branch = branch_for(branches, row, function, branch);
    }
    return branch;
}

static json_t *times_by_rank(const struct scope *scope, struct branches *branches,
                             const struct branch *branch)
{
    json_t *times = json_object();
    json_t *inclusive = put_array(times, "inclusive"), *exclusive = put_array(times, "exclusive");
    for (guint first = 0, end; first < scope->members->len; first = end) {
        end = scope_rank_end(scope, first);
        branches_add_members(branches, scope, first, end);
        json_array_append_new(inclusive, json_real(branch->part.inclusive_s));
        json_array_append_new(exclusive, json_real(branch->part.self_s));
        branches_next_part(branches);
    }
    return times;
}

bool sampled_spread_put(const struct scope *scope, const struct layout *layout, uint32_t row,
                        const json_t *options, json_t *result, struct error *err)
{
    struct functions functions;
    struct branches branches;
    functions_init(&functions, scope->job, options);
    branches_init(&branches, layout, &functions);
    const bool has_asked = functions_ask_names(&functions, options, result);
    const struct branch *branch =
        has_asked ? NULL : branch_named(&branches, row, json_object_get(options, "sampled"));
    const bool is_found = branch;
    if (is_found) {
        put(result, "metrics", json_pack("{so}", "time", times_by_rank(scope, &branches, branch)));
        put(result, "estimated", json_true());
    }
    branches_clear(&branches);
    functions_clear(&functions);
    return has_asked || is_found ||
           error_set(err, ERROR_NOT_FOUND, "no sample is of that function; choose another");
}
