/* From what the file has stated to a job: the amounts that follow from it, and what it lacks. */
#include "lib/base/compare.h"
#include "lib/formats/builder/state.h"
#include "lib/formats/time_unit.h"

#define FINEST_TICK_S 1e-12
#define TICKS_MAX 0x1p60
#define SECONDS_MAX 4e9 /* for nanoseconds in 64 bits */
/* Of a parent's amount: the children of one with six digits can exceed it. */
#define ROUNDING 1e-4

/* Values that contradict the others, of one metric. */
struct oddity {
    uint64_t count;
    const struct region *first;
};

static void note(struct oddity *oddity, const struct node *node)
{
    if (oddity->count++ == 0)
        oddity->first = node->path->region;
}

/* Returns whether what was stated does not add up. */
static bool complete_cell(struct cell *cell, double children)
{
    bool is_odd = cell->inclusive < 0 || cell->exclusive < 0;
    if (isnan(cell->inclusive))
        cell->inclusive = (cell->exclusive > 0 ? cell->exclusive : 0) + children;
    cell->inclusive = fmax(cell->inclusive, 0);
    if (isnan(cell->exclusive))
        cell->exclusive = isinf(children) ? INFINITY : cell->inclusive - children;
    cell->exclusive = fmax(cell->exclusive, 0);
    return is_odd || (isfinite(children) && children > cell->inclusive * (1 + ROUNDING));
}

/* Takes the thread's column, and fills all of it. Nodes with unknown callers overlap, so a thread
 * that has any lasts for the sum of all exclusive amounts. */
static struct cell *complete_column(struct builder_thread *from, uint32_t metric,
                                    struct oddity *oddity)
{
    const struct thread *thread = from->thread;
    GArray *column = metric < from->columns->len ? from->columns->pdata[metric] : NULL;
    struct cell *cells = g_new(struct cell, thread->nodes->len);
    g_autofree double *below = g_new0(double, thread->nodes->len);
    double all_exclusive = 0;
    bool has_unplaced = false;
    for (uint32_t i = thread->nodes->len; i-- > 0;) {
        const struct node *node = thread_node(thread, i);
        cells[i] = column && i < column->len ? g_array_index(column, struct cell, i)
                                             : (struct cell){NAN, NAN};
        if (complete_cell(&cells[i], i == 0 && has_unplaced ? all_exclusive : below[i]))
            note(oddity, node);
        has_unplaced |= node->flags & NODE_UNPLACED && !(node->flags & NODE_REPEATED);
        all_exclusive += node->flags & NODE_REPEATED ? 0 : cells[i].exclusive;
        if (i && (!(node->flags & NODE_REPEATED) ||
                  thread_node(thread, node->parent)->flags & NODE_REPEATED))
            below[node->parent] += cells[i].inclusive;
    }
    if (column)
        g_array_unref(g_steal_pointer(&from->columns->pdata[metric]));
    return cells;
}

static void warn_of(struct builder *builder, const struct oddity *oddity, const char *metric)
{
    if (oddity->count)
        builder_warn(builder,
                     "the file's values of %.100s do not add up in %" G_GUINT64_FORMAT " %s, such "
                     "as %.200s: they are negative, which counts as 0, or less than those of the "
                     "regions inside",
                     metric, oddity->count, oddity->count == 1 ? "place" : "places",
                     oddity->first->name);
}

static void fill_counter(struct builder *builder, uint32_t number)
{
    const struct metric *metric = builder->metrics->pdata[number];
    struct oddity oddity = {0};
    for (guint t = 0; t < builder->threads->len; t++) {
        struct builder_thread *from = builder->threads->pdata[t];
        struct thread *thread = from->thread;
        g_autofree struct cell *cells = complete_column(from, number, &oddity);
        for (uint32_t i = 0; i < thread->nodes->len; i++) {
            struct node *node = thread_node(thread, i);
            if (isinf(cells[i].inclusive))
                continue;
            const bool is_known = isfinite(cells[i].exclusive);
            const struct value value = {metric,
                                        is_known ? cells[i].exclusive : 0,
                                        node->first_value,
                                        .is_counter = !is_known,
                                        .is_stated = true,
                                        .inclusive = cells[i].inclusive};
            node->first_value = thread->values->len;
            g_array_append_val(thread->values, value);
        }
    }
    warn_of(builder, &oddity, metric->name);
}

/* As fine a tick as the rank's longest time allows. */
static bool choose_tick(struct builder *builder, struct builder_thread *thread,
                        const struct cell *cells)
{
    struct process *process = thread->rank->process;
    double longest_s = 0;
    for (uint32_t i = 0; i < thread->thread->nodes->len; i++)
        longest_s = fmax(longest_s, fmax(cells[i].inclusive, cells[i].exclusive) * builder->unit_s);
    if (longest_s > SECONDS_MAX)
        return builder_fail(builder, "a time of %g s, which is more than a century", longest_s);
    while (longest_s / process->seconds_per_tick > TICKS_MAX)
        process->seconds_per_tick *= 10;
    const int64_t wall_ns = llround(cells[0].inclusive * builder->unit_s * 1e9);
    process->latest_ns = MAX(process->latest_ns, process->start_ns + wall_ns);
    return true;
}

static void set_ticks(struct builder_thread *from, const struct cell *cells, double unit_s)
{
    const double ticks = unit_s / from->rank->process->seconds_per_tick;
    for (uint32_t i = 0; i < from->thread->nodes->len; i++) {
        struct node *node = thread_node(from->thread, i);
        node->closed_ticks = (uint64_t)llround(cells[i].inclusive * ticks);
        node->own_ticks = (uint64_t)llround(cells[i].exclusive * ticks);
    }
    for (guint i = 0; i < from->spot_times->len; i++) {
        double seconds = fmin(g_array_index(from->spot_times, double, i) * unit_s, SECONDS_MAX);
        thread_spot(from->thread, i)->cpu_ns = (uint64_t)llround(seconds * 1e9);
    }
}

static bool fill_times(struct builder *builder)
{
    g_autoptr(GPtrArray) columns = g_ptr_array_new_with_free_func(g_free);
    struct oddity oddity = {0};
    for (guint i = 0; i < builder->threads->len; i++) {
        g_ptr_array_add(columns,
                        complete_column(builder->threads->pdata[i], BUILDER_TIME, &oddity));
        if (!choose_tick(builder, builder->threads->pdata[i], columns->pdata[i]))
            return false;
    }
    for (guint i = 0; i < builder->threads->len; i++)
        set_ticks(builder->threads->pdata[i], columns->pdata[i], builder->unit_s);
    warn_of(builder, &oddity, "time");
    return true;
}

static void settle_unit(struct builder *builder)
{
    const double given_s = builder->options->time_unit_s;
    if (builder->unit_s == 0) {
        builder->job->lacks |= LACKS_TIME;
        builder_warn(builder, "the file has no times");
    } else if (builder->unit_is_assumed && given_s > 0) {
        builder->unit_s = given_s;
    } else if (builder->unit_is_assumed) {
        builder_warn(builder,
                     "the file states no unit of time; assumed %s, which --time-unit can change",
                     time_unit_name(builder->unit_s));
    } else if (given_s > 0) {
        builder_warn(builder, "--time-unit was ignored, since the file's unit is known");
    }
}

static void settle_nodes(struct builder *builder, struct builder_thread *from)
{
    g_clear_pointer(&from->nodes, g_hash_table_unref);
    for (uint32_t i = 0; i < from->thread->nodes->len; i++) {
        struct node *node = thread_node(from->thread, i);
        if (node->flags & NODE_UNCOUNTED && builder->missing_calls_are_zero) {
            node->flags &= ~(uint32_t)NODE_UNCOUNTED;
            node->timed_calls = node->calls = i == 0;
        }
        node->flags |= builder->unit_s == 0 ? NODE_UNTIMED : 0;
        if (node->flags & NODE_UNPLACED && !(node->flags & NODE_REPEATED))
            builder->job->lacks |= LACKS_PATHS;
        from->rank->process->uses_mpi |= node->path->region->kind == WIRE_MPI;
    }
}

static int compare_threads(const void *left, const void *right)
{
    const struct builder_thread *a = *(void *const *)left, *b = *(void *const *)right;
    if (a->rank_number != b->rank_number)
        return a->rank_number < b->rank_number ? -1 : 1;
    return COMPARE(a->number, b->number);
}

static void settle_process(struct builder *builder, struct builder_rank *rank, int32_t size)
{
    struct process *process = rank->process;
    process->size = size;
    process->ending = WIRE_EXITED;
    process->seconds_per_tick = FINEST_TICK_S;
    process->start_ns = process->latest_ns = builder->job->start_ns;
    process->command = builder->job->command;
    for (guint i = 0; i < builder->metadata->len; i++)
        builder_rank_metadatum(rank, g_array_index(builder->metadata, struct metadatum, i));
    if (builder->job->lacks & LACKS_RANKS)
        process->rank = NO_RANK;
}

/* Puts the job's processes and their threads in order, too. */
static void settle_threads(struct builder *builder)
{
    GPtrArray *threads = builder->threads;
    g_ptr_array_sort(threads, compare_threads);
    const struct builder_thread *last = threads->pdata[threads->len - 1];
    const int32_t size = (int32_t)MAX(last->rank_number + 1, builder->summed_ranks);
    if (builder->summed_ranks > 1 && last->rank_number == 0) {
        builder->job->lacks |= LACKS_RANKS;
        builder_warn(builder, "the file has only sums over its %d ranks", size);
    }
    const struct builder_rank *rank = NULL;
    for (guint i = 0, process = 0, number = 0; i < threads->len; i++) {
        struct builder_thread *thread = threads->pdata[i];
        if (i == 0 || thread->rank != rank) {
            rank = thread->rank;
            number = 0;
            settle_process(builder, thread->rank, size);
            builder->job->processes->pdata[process++] = rank->process;
        }
        rank->process->threads->pdata[number++] = thread->thread;
        settle_nodes(builder, thread);
    }
}

static bool fill(struct builder *builder)
{
    if (builder->threads->len == 0)
        builder_thread(builder, 0, 0);
    if (!builder_has_room(builder, (uint64_t)builder->metadata->len * builder->job->processes->len))
        return false;
    builder->job->lacks = LACKS_HISTORY;
    settle_unit(builder);
    settle_threads(builder);
    if (builder->unit_s > 0 && !fill_times(builder))
        return false;
    for (uint32_t metric = builder->metrics->len - 1; metric > BUILDER_TIME; metric--)
        fill_counter(builder, metric);
    return true;
}

struct job *builder_finish(struct builder *builder, struct error *err)
{
    if (!fill(builder)) {
        error_set(err, ERROR_INVALID, "%s: %s", builder->file, builder->fault);
        return NULL;
    }
    builder->job->state = JOB_IMPORTED;
    return g_steal_pointer(&builder->job);
}
