#include "lib/analysis/core/efficiency.h"

#include "lib/analysis/core/filtered.h"
#include "lib/analysis/core/result.h"
#include "lib/analysis/core/tally.h"

/* A rank that was last seen at work may be this much shorter than the longest, besides two slices.
 */
#define SHORTFALL_MAX 0.1

/* A thread's time, without that in MPI_Init and MPI_Finalize. */
struct span {
    double all_s;
    double useful_s;
    bool calls_mpi;
    bool communicates; /* it has called more than those two */
    bool has_finalized;
    bool is_estimated;
    bool has_overflowed;
};

struct rank {
    const struct member *member;
    struct span span;
};

/* Steps follow each other, so their times add up. */
struct sums {
    uint32_t steps;
    double runtime_s;
    double useful_mean_s;
    double useful_max_s;
    int32_t max_rank;
    bool is_estimated;
    const char *obstacle; /* why there are no figures, or NULL */
};

static bool is_named(const struct region *region, const char *name)
{
    if (region->kind != WIRE_MPI || !g_str_has_prefix(region->name, name))
        return false;
    const char *rest = region->name + strlen(name);
    return !*rest || *rest == '('; /* as TAU spells them */
}

static bool is_setup(const struct region *region)
{
    return is_named(region, "MPI_Init") || is_named(region, "MPI_Init_thread") ||
           is_named(region, "MPI_Finalize");
}

static struct span span_of(const struct thread *thread, double seconds_per_tick)
{
    g_autofree uint64_t *exclusive = thread_exclusive_ticks(thread);
    g_autofree bool *is_in_setup = g_new0(bool, thread->nodes->len);
    struct span span = {0};
    for (uint32_t i = 0; i < thread->nodes->len; i++) {
        const struct node *node = thread_node(thread, i);
        const struct region *region = node->path->region;
        bool is_mpi = region->kind == WIRE_MPI;
        is_in_setup[i] = is_setup(region) || (i && is_in_setup[node->parent]);
        span.calls_mpi |= is_mpi;
        span.has_finalized |= is_named(region, "MPI_Finalize");
        span.has_overflowed |= strcmp(region->name, WIRE_OVERFLOW_NAME) == 0 && node_ticks(node);
        if (is_in_setup[i])
            continue;
        span.all_s += (double)exclusive[i] * seconds_per_tick;
        span.useful_s += is_mpi ? 0 : (double)exclusive[i] * seconds_per_tick;
        span.communicates |= is_mpi;
        span.is_estimated |= is_mpi && node_is_estimated(node);
    }
    return span;
}

/* That of the one thread that communicates, or else of the one that set MPI up. */
static struct span span_of_process(const struct process *process, struct sums *sums)
{
    struct span chosen = {0};
    bool has_finalized = false;
    for (guint i = 0; i < process->threads->len; i++) {
        const struct span span = span_of(process->threads->pdata[i], process->seconds_per_tick);
        has_finalized |= span.has_finalized;
        if (span.communicates && chosen.communicates)
            sums->obstacle = "several threads of a rank call MPI";
        if (span.communicates || (span.calls_mpi && !chosen.calls_mpi))
            chosen = span;
    }
    chosen.has_finalized = has_finalized;
    return chosen;
}

static void add_rank(const struct scope *scope, const struct member *member, GArray *ranks,
                     struct sums *sums)
{
    const struct process *process = member->process;
    if (process->parent_id || member->rank == NO_RANK)
        return;
    const struct rank rank = {member,
                              scope->has_mpi ? span_of_process(process, sums) : (struct span){0}};
    if (filtered_hides_mpi(scope, process))
        sums->obstacle = "a filter kept MPI calls out of the figures";
    if (!rank.span.calls_mpi)
        return;
    if (rank.span.has_overflowed || process->dropped_events)
        sums->obstacle = "a rank had no memory to record all its calls";
    if (scope_is_silent(scope, process))
        sums->obstacle = "a rank has stopped reporting";
    g_array_append_val(ranks, rank);
}

/* Reports are not of one instant. So a rank that was last seen before MPI_Finalize is taken to have
 * gone on as it did, for as long as the longest. */
static double useful_seconds(const struct rank *rank, double runtime_s, struct sums *sums)
{
    const struct span *span = &rank->span;
    if (span->has_finalized || span->all_s == runtime_s)
        return span->useful_s;
    double slack_s = SHORTFALL_MAX * runtime_s + 2 * seconds_of(rank->member->process->slice_ns);
    if (span->all_s > 0 && span->all_s >= runtime_s - slack_s)
        return span->useful_s * runtime_s / span->all_s;
    sums->obstacle = "the ranks were not measured for the same time";
    return NAN;
}

static void add_step(const struct rank *ranks, guint count, bool is_selection, struct sums *sums)
{
    double runtime_s = 0, max_s = -1;
    for (guint i = 0; i < count; i++)
        runtime_s = fmax(runtime_s, ranks[i].span.all_s);
    for (guint i = 0; i < count; i++) {
        double useful_s = fmin(useful_seconds(&ranks[i], runtime_s, sums), runtime_s);
        sums->useful_mean_s += useful_s / count;
        sums->max_rank = useful_s > max_s ? ranks[i].member->rank : sums->max_rank;
        max_s = fmax(max_s, useful_s);
        sums->is_estimated |= ranks[i].span.is_estimated;
    }
    if (!is_selection && (int64_t)count < ranks[0].member->process->size)
        sums->obstacle = "not every rank has reported MPI calls";
    sums->runtime_s += runtime_s;
    sums->useful_max_s += max_s;
    sums->steps++;
}

static int compare_steps(const void *a, const void *b)
{
    return COMPARE(((const struct rank *)a)->member->step, ((const struct rank *)b)->member->step);
}

static struct sums sums_of(const struct scope *scope, bool is_selection)
{
    struct sums sums = {0};
    if (scope->job->lacks & (LACKS_RANKS | LACKS_TIME))
        return (struct sums){.obstacle = "the profile has no times by rank"};
    g_autoptr(GArray) ranks = g_array_new(FALSE, FALSE, sizeof(struct rank));
    for (guint i = 0; i < scope->members->len; i++)
        add_rank(scope, scope_member(scope, i), ranks, &sums);
    g_array_sort(ranks, compare_steps);
    for (guint first = 0, end = 0; first < ranks->len; first = end) {
        const struct rank *step = &g_array_index(ranks, struct rank, first);
        while (end < ranks->len && !compare_steps(step, &g_array_index(ranks, struct rank, end)))
            end++;
        add_step(step, end - first, is_selection, &sums);
    }
    if (!sums.obstacle && !(sums.runtime_s > 0))
        sums.obstacle = ranks->len ? "the ranks were only in MPI_Init or MPI_Finalize"
                                   : "no rank has called MPI";
    return sums;
}

json_t *efficiency_of(const struct scope *scope, bool is_selection)
{
    struct sums sums = sums_of(scope, is_selection);
    if (sums.obstacle)
        sums.runtime_s = sums.useful_mean_s = sums.useful_max_s = NAN;
    double mean_s = sums.useful_mean_s > sums.useful_max_s ? sums.useful_max_s : sums.useful_mean_s;
    json_t *efficiency = json_object();
    put_real(efficiency, "parallel", mean_s / sums.runtime_s);
    put_real(efficiency, "load_balance", mean_s / sums.useful_max_s);
    put_real(efficiency, "communication", sums.useful_max_s / sums.runtime_s);
    put_real(efficiency, "runtime_s", sums.runtime_s);
    put_real(efficiency, "useful_mean_s", mean_s);
    put_real(efficiency, "useful_max_s", sums.useful_max_s);
    put_rank(efficiency, "useful_max_rank",
             sums.steps == 1 && sums.useful_max_s > 0 ? sums.max_rank : NO_RANK);
    put(efficiency, "estimated", json_boolean(sums.is_estimated && !sums.obstacle));
    put_text(efficiency, "unknown_because", sums.obstacle);
    return efficiency;
}
