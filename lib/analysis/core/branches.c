#include "lib/analysis/core/branches.h"

#include "lib/base/hash.h"

static guint branch_hash(const void *key)
{
    const struct branch *branch = key;
    return hash_triple(branch->row, branch->function, (uintptr_t)branch->caller);
}

static gboolean branch_equal(const void *left, const void *right)
{
    const struct branch *a = left, *b = right;
    return a->row == b->row && a->function == b->function && a->caller == b->caller;
}

void branches_init(struct branches *branches, const struct layout *layout,
                   const struct functions *functions)
{
    *branches = (struct branches){layout, functions, g_hash_table_new(branch_hash, branch_equal),
                                  g_ptr_array_new_with_free_func(g_free), g_ptr_array_new()};
}

void branches_clear(struct branches *branches)
{
    g_hash_table_unref(branches->known);
    g_ptr_array_unref(branches->all);
    g_ptr_array_unref(branches->in_part);
}

struct branch *branch_for(struct branches *branches, uint32_t row, uint32_t function,
                          struct branch *caller)
{
    const struct branch like = {.row = row, .function = function, .caller = caller};
    struct branch *branch = g_hash_table_lookup(branches->known, &like);
    if (!branch) {
        branch = g_memdup2(&like, sizeof like);
        g_hash_table_add(branches->known, branch);
        g_ptr_array_add(branches->all, branch);
    }
    return branch;
}

static void add(struct branches *branches, struct branch *branch, uint64_t samples, double seconds)
{
    branch->part.samples += samples;
    branch->part.self_s += seconds;
    for (; branch; branch = branch->caller) {
        branch->part.inclusive_s += seconds;
        if (!branch->is_in_part)
            g_ptr_array_add(branches->in_part, branch);
        branch->is_in_part = true;
    }
}

/* What a sampled nanosecond is worth in each node: itself, unless chance has given the node more of
 * them than it has time of its own. `unsampled_s` is what that leaves of the root's. */
static double *seconds_per_ns(const struct process *process, const struct thread *thread,
                              double *unsampled_s)
{
    g_autofree uint64_t *exclusive = thread_exclusive_ticks(thread);
    double *worth = g_new0(double, thread->nodes->len);
    for (guint i = 0; i < thread->spots->len; i++)
        worth[thread_spot(thread, i)->node] += (double)thread_spot(thread, i)->cpu_ns;
    for (guint node = 0; node < thread->nodes->len; node++) {
        double own_s = (double)exclusive[node] * process->seconds_per_tick, ns = worth[node];
        if (node == 0)
            *unsampled_s = MAX(own_s - ns / 1e9, 0);
        const bool is_stated = thread_node(thread, node)->flags & NODE_STATED;
        worth[node] = is_stated ? 1e-9 : ns > 0 ? MIN(1e-9, own_s / ns) : 0;
    }
    return worth;
}

/* A stack begins with the C library starting a thread, or with perfd's wrapper of an MPI call. */
static bool is_preamble(const struct spot *spot)
{
    return spot->cpu_ns == 0 &&
           (strstr(spot->site->module, "/libc.so") || site_is_in_perfd(spot->site));
}

static bool is_within_interpreter(const struct branches *branches, const struct branch *caller,
                                  uint32_t function)
{
    return caller && caller->function == function &&
           strcmp(branches->functions->names->pdata[function], FUNCTION_INTERPRETER) == 0;
}

void branches_add_thread(struct branches *branches, const struct process *process,
                         const struct thread *thread)
{
    const struct layout *layout = branches->layout;
    double unsampled_s = 0;
    g_autofree double *worth = seconds_per_ns(process, thread, &unsampled_s);
    g_autofree struct branch **of_spot = g_new0(struct branch *, thread->spots->len);
    add(branches, branch_for(branches, 0, UNSAMPLED, NULL), 0, unsampled_s);
    for (guint i = 0; i < thread->spots->len; i++) {
        const struct spot *spot = thread_spot(thread, i);
        const struct path *path = thread_node(thread, spot->node)->path;
        const uint32_t function = branches->functions->of_site[spot->site->id];
        const double seconds = (double)spot->cpu_ns * worth[spot->node];
        const bool is_in_mpi = path->region->kind == WIRE_MPI;
        struct branch *caller =
            layout->is_tree && spot->caller != NO_INDEX ? of_spot[spot->caller] : NULL;
        if (is_within_interpreter(branches, caller, function))
            of_spot[i] = caller;
        else if (layout->is_tree ? caller || !is_preamble(spot) : !is_in_mpi && spot->cpu_ns)
            of_spot[i] = branch_for(branches, layout->row_of[path->id], function, caller);
        if (spot->cpu_ns && of_spot[i])
            add(branches, of_spot[i], spot->samples, seconds);
        if (spot->cpu_ns && !is_in_mpi)
            add(branches, branch_for(branches, ALL_ROWS, function, NULL), spot->samples, seconds);
    }
}

void branches_add_members(struct branches *branches, const struct scope *scope, guint first,
                          guint end)
{
    for (guint i = first; i < end; i++) {
        const struct process *process = scope_member(scope, i)->process;
        for (guint thread = 0; thread < process->threads->len; thread++)
            branches_add_thread(branches, process, process->threads->pdata[thread]);
    }
}

void branches_next_part(struct branches *branches)
{
    for (guint i = 0; i < branches->in_part->len; i++) {
        struct branch *branch = branches->in_part->pdata[i];
        branch->part = (struct estimate){0};
        branch->is_in_part = false;
    }
    g_ptr_array_set_size(branches->in_part, 0);
}
