#include "lib/analysis/core/samples.h"

#include "lib/analysis/core/result.h"
#include "lib/base/text.h"

static void add_rank_to_sum(struct branch *branch, int32_t rank)
{
    branch->sum.samples += branch->part.samples;
    branch->sum.self_s += branch->part.self_s;
    branch->sum.inclusive_s += branch->part.inclusive_s;
    if (rank != NO_RANK)
        spread_add(&branch->spread, branch->ranks++ == 0, rank, branch->part.inclusive_s);
}

static void sum_up(const struct scope *scope, struct branches *branches)
{
    for (guint first = 0, end; first < scope->members->len; first = end) {
        end = scope_rank_end(scope, first);
        branches_add_members(branches, scope, first, end);
        for (guint i = 0; i < branches->in_part->len; i++)
            add_rank_to_sum(branches->in_part->pdata[i], scope_member(scope, first)->rank);
        branches_next_part(branches);
    }
}

static uint32_t depth_of(const struct branch *branch)
{
    uint32_t depth = 0;
    while ((branch = branch->caller))
        depth++;
    return depth;
}

/* A caller has at least the time of its branches, so it stays in front of them. */
static int compare_branches(const void *left, const void *right, void *names)
{
    const struct branch *a = *(struct branch *const *)left, *b = *(struct branch *const *)right;
    int order = COMPARE(b->sum.inclusive_s, a->sum.inclusive_s);
    if (!order)
        order = COMPARE(depth_of(a), depth_of(b));
    return order ? order : strcmp(((char **)names)[a->function], ((char **)names)[b->function]);
}

static bool is_in_view(const struct samples_request *request, const struct branch *branch)
{
    if (branch->function == UNSAMPLED || !(branch->sum.inclusive_s > 0))
        return false;
    if (branch->row == ALL_ROWS)
        return true;
    uint32_t depth = request->layout->rows[branch->row].depth + depth_of(branch);
    return request->row_objects[branch->row] &&
           (!request->layout->is_tree || depth < request->order->depth);
}

/* The `top` costliest of each list, costliest first. Their `position` counts from 1. */
static GPtrArray *choose(const struct samples_request *request, const struct branches *branches)
{
    GPtrArray *chosen = g_ptr_array_new();
    for (guint i = 0; i < branches->all->len; i++)
        if (is_in_view(request, branches->all->pdata[i]))
            g_ptr_array_add(chosen, branches->all->pdata[i]);
    g_ptr_array_sort_with_data(chosen, compare_branches, request->functions->names->pdata);
    g_autofree uint32_t *taken = g_new0(uint32_t, request->layout->count + 1);
    guint kept = 0;
    for (guint i = 0; i < chosen->len; i++) {
        struct branch *branch = chosen->pdata[i];
        if (taken[MIN(branch->row, request->layout->count)]++ < request->order->top) {
            chosen->pdata[kept] = branch;
            branch->position = ++kept;
        }
    }
    g_ptr_array_set_size(chosen, (gint)kept);
    return chosen;
}

static void put_estimate(const struct samples_request *request, const struct branch *branch,
                         const struct estimate *estimate, json_t *object)
{
    put_real(object, "estimated_s", estimate->self_s);
    if (branch->function == UNSAMPLED)
        return;
    if (estimate->samples == 0 && estimate->self_s > 0) /* from a file that has only their time */
        put(object, "samples", json_null());
    else
        put_count(object, "samples", estimate->samples);
    if (request->layout->is_tree && branch->row != ALL_ROWS)
        put_real(object, "inclusive_s", estimate->inclusive_s);
}

static void put_sum(const struct samples_request *request, struct branch *branch)
{
    static const char *const spread_keys[] = {"min_s", "mean_s", "max_s", "max_rank"};
    put_estimate(request, branch, &branch->sum, branch->object);
    spread_finish(&branch->spread, branch->ranks, request->scope->ranks);
    spread_put(&branch->spread, spread_keys, branch->object);
    if (request->by_rank)
        put(branch->object, "by_rank", json_object());
    if (request->by_thread)
        put(branch->object, "by_thread", json_object());
}

static void put_branch(const struct samples_request *request, struct branch *branch, json_t *result)
{
    json_t *owner = branch->row == ALL_ROWS ? result : request->row_objects[branch->row];
    json_t *list = json_object_get(owner, "samples");
    branch->object = add_object(list ? list : put_array(owner, "samples"));
    put(branch->object, "name", text_json(request->functions->names->pdata[branch->function]));
    if (request->layout->is_tree && branch->row != ALL_ROWS)
        put_count(branch->object, "depth", depth_of(branch));
    put_sum(request, branch);
}

static void put_depth_first(const struct samples_request *request, const GPtrArray *chosen,
                            json_t *result)
{
    const uint32_t count = chosen->len + 1;
    g_autofree uint32_t *parents = g_new0(uint32_t, count);
    for (guint i = 0; i < chosen->len; i++) {
        const struct branch *branch = chosen->pdata[i];
        parents[i + 1] = branch->caller ? branch->caller->position : 0;
    }
    g_autofree uint32_t *order = depth_first(parents, count, NULL, count);
    for (uint32_t i = 1; i < count; i++)
        put_branch(request, chosen->pdata[order[i] - 1], result);
}

static void put_unsampled(const struct samples_request *request, const struct branches *branches)
{
    json_t *root = request->row_objects[0];
    const struct branch like = {.row = 0, .function = UNSAMPLED};
    struct branch *branch = g_hash_table_lookup(branches->known, &like);
    if (!branch || !json_object_get(root, "samples"))
        return;
    put(root, "unsampled", branch->object = json_object());
    put_sum(request, branch);
}

static void hand_out(const struct samples_request *request, struct branches *branches,
                     const char *breakdown, const char *key)
{
    for (guint i = 0; i < branches->in_part->len; i++) {
        const struct branch *branch = branches->in_part->pdata[i];
        if (!branch->object)
            continue;
        json_t *object = json_object();
        put_estimate(request, branch, &branch->part, object);
        put(json_object_get(branch->object, breakdown), key, object);
    }
    branches_next_part(branches);
}

static void put_threads(const struct samples_request *request, struct branches *branches,
                        guint first, guint end, const char *rank)
{
    unsigned number = 0;
    for (guint i = first; i < end; i++) {
        const struct process *process = scope_member(request->scope, i)->process;
        for (guint thread = 0; thread < process->threads->len; thread++) {
            g_autofree char *key = g_strdup_printf("%s.%u", rank, number++);
            branches_add_thread(branches, process, process->threads->pdata[thread]);
            hand_out(request, branches, "by_thread", key);
        }
    }
}

static void put_breakdowns(const struct samples_request *request, struct branches *branches)
{
    for (guint first = 0, end; first < request->scope->members->len; first = end) {
        end = scope_rank_end(request->scope, first);
        g_autofree char *rank = rank_key(scope_member(request->scope, first)->rank);
        if (request->by_rank) {
            branches_add_members(branches, request->scope, first, end);
            hand_out(request, branches, "by_rank", rank);
        }
        if (request->by_thread)
            put_threads(request, branches, first, end, rank);
    }
}

static uint64_t count_entries(const struct samples_request *request, const GPtrArray *chosen)
{
    uint64_t entries = chosen->len;
    for (guint i = 0; (request->by_rank || request->by_thread) && i < chosen->len; i++)
        entries += ((const struct branch *)chosen->pdata[i])->ranks;
    return entries;
}

bool samples_put(const struct samples_request *request, json_t *result, struct error *err)
{
    put_array(result, "samples");
    if (request->functions->names->len == 0)
        return true;
    struct branches branches;
    branches_init(&branches, request->layout, request->functions);
    sum_up(request->scope, &branches);
    g_autoptr(GPtrArray) chosen = choose(request, &branches);
    bool fits = result_fits(count_entries(request, chosen), "use --top or --rank", err);
    if (fits) {
        put_depth_first(request, chosen, result);
        put_unsampled(request, &branches);
        put_breakdowns(request, &branches);
    }
    branches_clear(&branches);
    return fits;
}
