#include "lib/analysis/suggest/score.h"

#include "lib/analysis/core/tally.h"

static const char *const group_names[GROUP_COUNT] = {
    [GROUP_USR] = "USR",       [GROUP_PYTHON] = "PYTHON", [GROUP_LIB] = "LIB",
    [GROUP_COM] = "COM",       [GROUP_MPI] = "MPI",       [GROUP_OMP] = "OMP",
    [GROUP_KOKKOS] = "KOKKOS", [GROUP_OTHER] = "OTHER",
};

const char *score_group_name(enum score_group group)
{
    return group_names[group];
}

enum score_group score_group_named(const char *name)
{
    enum score_group group = 0;
    while (group < GROUP_COUNT && g_ascii_strcasecmp(group_names[group], name) != 0)
        group++;
    return group;
}

static enum score_group group_of(const struct region *region)
{
    switch (region->kind) {
    case WIRE_REGION:
    case WIRE_FUNCTION:
        return strcmp(region->name, WIRE_OVERFLOW_NAME) == 0 ? GROUP_OTHER : GROUP_USR;
    case WIRE_PYTHON:
        return GROUP_PYTHON;
    case WIRE_LIBRARY:
        return GROUP_LIB;
    case WIRE_MPI:
        return GROUP_MPI;
    case WIRE_OPENMP:
        return GROUP_OMP;
    case WIRE_PARALLEL_FOR:
    case WIRE_PARALLEL_REDUCE:
    case WIRE_PARALLEL_SCAN:
    case WIRE_DEEP_COPY:
    case WIRE_FENCE:
        return GROUP_KOKKOS;
    default:
        return GROUP_OTHER;
    }
}

/* "solve [n=64]" right under "solve". */
static bool is_parameter(const struct path *path)
{
    if (!path->parent || path->region->kind != WIRE_REGION ||
        !g_str_has_prefix(path->region->name, path->parent->region->name))
        return false;
    const char *own = path->region->name + strlen(path->parent->region->name);
    return g_str_has_prefix(own, " [") && strchr(own, '=') && g_str_has_suffix(own, "]");
}

static void assign_entries(struct score *score, const struct definition_lists *lists)
{
    for (guint id = 0; id < lists->regions->len; id++) {
        const struct region *region = lists->regions->pdata[id];
        score->entries[id] = (struct entry){.region = region, .group = group_of(region)};
    }
    for (guint id = 0; id < lists->paths->len; id++) {
        const struct path *path = lists->paths->pdata[id];
        score->of_path[id] = is_parameter(path) ? score->of_path[path->parent->id]
                                                : &score->entries[path->region->id];
    }
}

/* By the paths of the whole job: a caller of MPI stays one on a rank or in a window that saw no
 * such call. */
static void find_callers(struct score *score, const GPtrArray *paths)
{
    g_autofree bool *leads_there = g_new0(bool, paths->len);
    for (guint id = paths->len; id-- > 1;) {
        const struct path *path = paths->pdata[id];
        enum score_group *group = &score->of_path[id]->group;
        if (leads_there[id] && *group < GROUP_COM)
            *group = GROUP_COM;
        if (leads_there[id] || (*group > GROUP_COM && *group != GROUP_OTHER))
            leads_there[path->parent->id] = true;
    }
}

static void add_traced(struct amount *sum, guint rank_first, uint64_t calls)
{
    sum->traced += calls;
    sum->rank_traced = (sum->rank_first == rank_first ? sum->rank_traced : 0) + calls;
    sum->rank_first = rank_first;
    sum->max_rank_traced = MAX(sum->max_rank_traced, sum->rank_traced);
}

static void add_calls(struct amount *sum, const struct node *node, struct call_costs costs)
{
    double overhead_s = calls_cost_s(costs, node->calls, node->timed_calls);
    sum->is_estimated |= node_is_estimated(node);
    sum->is_uncounted |= (node->flags & NODE_UNCOUNTED) != 0;
    sum->overhead_s += overhead_s;
    sum->saving_s += MAX(overhead_s - (double)node->calls * costs.dropped_s, 0);
}

static void add_thread(const struct score *score, struct amount *const *sums, guint rank_first,
                       const struct process *process, const struct thread *thread)
{
    g_autofree uint64_t *exclusive = thread_exclusive_ticks(thread);
    double read_s = clock_read_s(&score->clocks, process->clock);
    for (uint32_t i = 0; i < thread->nodes->len; i++) {
        const struct node *node = thread_node(thread, i);
        const struct region *region = score->of_path[node->path->id]->region;
        struct amount *sum = sums[region->id];
        if (!sum)
            continue;
        sum->exclusive_s +=
            node->flags & NODE_UNTIMED ? NAN : (double)exclusive[i] * process->seconds_per_tick;
        if (region->kind == WIRE_ROOT)
            continue;
        sum->visits += region == node->path->region ? node->calls : 0;
        add_traced(sum, rank_first, node->calls);
        add_calls(sum, node, call_costs_of(node->path->region->kind, read_s));
    }
}

void score_add_up(const struct score *score, struct amount *const *sums)
{
    const struct scope *scope = score->scope;
    for (guint first = 0, end; first < scope->members->len; first = end) {
        end = scope_rank_end(scope, first);
        for (guint i = first; i < end; i++) {
            const struct process *process = scope_member(scope, i)->process;
            for (guint thread = 0; thread < process->threads->len; thread++)
                add_thread(score, sums, first, process, process->threads->pdata[thread]);
        }
    }
    for (guint i = 0; i < score->seen->len; i++) {
        const struct entry *entry = score->seen->pdata[i];
        if (sums[entry->region->id])
            sums[entry->region->id]->regions++;
    }
}

/* The largest rank of a group is not that of its regions, so each kind of sum takes a pass. */
static void add_all(struct score *score, guint count)
{
    g_autofree struct amount **sums = g_new(struct amount *, count);
    for (guint id = 0; id < count; id++)
        sums[id] = &score->entries[id].amount;
    score_add_up(score, sums);
    for (guint id = 0; id < count; id++) {
        if (sums[id]->traced || sums[id]->exclusive_s > 0)
            g_ptr_array_add(score->seen, &score->entries[id]);
        sums[id] = &score->groups[score->entries[id].group];
    }
    score_add_up(score, sums);
    for (guint id = 0; id < count; id++)
        sums[id] = &score->all;
    score_add_up(score, sums);
}

void score_init(struct score *score, const struct scope *scope, const struct clock_costs *clocks)
{
    const struct definition_lists *lists = &scope->job->lists;
    *score = (struct score){
        .scope = scope,
        .clocks = *clocks,
        .entries = g_new0(struct entry, lists->regions->len),
        .of_path = g_new0(struct entry *, lists->paths->len),
        .seen = g_ptr_array_new(),
    };
    assign_entries(score, lists);
    find_callers(score, lists->paths);
    add_all(score, lists->regions->len);
}

void score_clear(struct score *score)
{
    g_free(score->entries);
    g_free(score->of_path);
    g_ptr_array_unref(score->seen);
}
