/* Ranks, threads, and the values of their nodes as the file states them. */
#include "lib/formats/builder/state.h"

static struct builder_rank *rank_numbered(struct builder *builder, int32_t number)
{
    struct builder_rank *rank = g_hash_table_lookup(builder->ranks, GINT_TO_POINTER(number));
    if (rank)
        return rank;
    rank = g_new(struct builder_rank, 1);
    *rank = (struct builder_rank){process_create((uint64_t)number + 1),
                                  g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL)};
    rank->process->rank = number;
    job_add_process(builder->job, rank->process);
    g_hash_table_insert(builder->ranks, GINT_TO_POINTER(number), rank);
    return rank;
}

static void free_column(void *column)
{
    if (column)
        g_array_unref(column);
}

static uint32_t add_node(struct builder_thread *thread, uint32_t parent, const struct path *path)
{
    uint32_t index = thread_add_node(thread->thread, parent, path);
    thread_node(thread->thread, index)->flags = NODE_STATED | NODE_UNCOUNTED;
    thread->builder->nodes++;
    return index;
}

/* Of one with no nodes yet. */
static void make_room(struct thread *thread, uint32_t nodes)
{
    g_array_unref(thread->nodes);
    thread->nodes = g_array_sized_new(FALSE, TRUE, sizeof(struct node), nodes);
}

static struct builder_thread *add_thread(struct builder *builder, int32_t rank, uint64_t number)
{
    struct builder_thread *thread = g_new(struct builder_thread, 1);
    *thread = (struct builder_thread){
        .rank_number = rank,
        .number = number,
        .builder = builder,
        .rank = rank_numbered(builder, rank),
        .nodes = g_hash_table_new(NULL, NULL),
        .columns = g_ptr_array_new_with_free_func(free_column),
        .spot_times = g_array_new(FALSE, FALSE, sizeof(double)),
    };
    thread->thread = process_add_thread(thread->rank->process);
    if (builder->threads->len == 0)
        make_room(thread->thread, builder->expected_paths + 1);
    add_node(thread, NO_INDEX, builder->job->lists.paths->pdata[0]);
    g_hash_table_add(builder->known_threads, thread);
    g_ptr_array_add(builder->threads, thread);
    return thread;
}

/* After a fault any thread will do, since nothing is added any more. */
struct builder_thread *builder_thread(struct builder *builder, int64_t rank, uint64_t number)
{
    const struct builder_thread like = {.rank_number = rank, .number = number};
    struct builder_thread *thread = g_hash_table_lookup(builder->known_threads, &like);
    if (thread)
        return thread;
    if (rank < 0 || rank >= INT32_MAX)
        builder_fail(builder, "%" G_GINT64_FORMAT " cannot be a rank", rank);
    if (builder->threads->len >= BUILDER_THREADS_MAX)
        builder_fail(builder, "more than %d threads", BUILDER_THREADS_MAX);
    if (builder_has_room(builder, builder->metrics->len))
        return add_thread(builder, (int32_t)rank, number);
    return builder->threads->len ? builder->threads->pdata[0] : add_thread(builder, 0, 0);
}

/* Most files list a thread's paths in the order of their first mention, which needs no table. */
static uint32_t find_node(const struct builder_thread *thread, const struct path *path)
{
    if (path->id < thread->thread->nodes->len &&
        thread_node(thread->thread, path->id)->path == path)
        return path->id;
    return GPOINTER_TO_UINT(g_hash_table_lookup(thread->nodes, path));
}

static uint32_t add_child(struct builder_thread *thread, uint32_t parent, const struct path *path)
{
    uint32_t index = add_node(thread, parent, path);
    if (index != path->id)
        g_hash_table_insert(thread->nodes, (void *)path, GUINT_TO_POINTER(index));
    return index;
}

uint32_t builder_node(struct builder_thread *thread, const struct path *path)
{
    struct builder *builder = thread->builder;
    uint32_t node = 0, missing = 0;
    for (const struct path *up = path; up && up->id && !(node = find_node(thread, up));
         up = up->parent)
        missing++;
    if (!builder_has_room(builder, (uint64_t)missing * builder->metrics->len))
        return NO_INDEX;
    if (missing <= 1)
        return missing ? add_child(thread, node, path) : node;
    g_autofree const struct path **chain = g_new(const struct path *, missing);
    for (uint32_t i = missing; i-- > 0; path = path->parent)
        chain[i] = path;
    for (uint32_t i = 0; i < missing; i++)
        node = add_child(thread, node, chain[i]);
    return node;
}

static struct cell *cell_at(struct builder_thread *thread, uint32_t node, uint32_t metric)
{
    if (metric >= thread->columns->len)
        g_ptr_array_set_size(thread->columns, (gint)metric + 1);
    if (!thread->columns->pdata[metric])
        thread->columns->pdata[metric] = g_array_new(FALSE, FALSE, sizeof(struct cell));
    GArray *column = thread->columns->pdata[metric];
    if (column->len <= node) {
        const guint known = column->len;
        g_array_set_size(column, node + 1 + MIN(node / 8, 256));
        for (guint i = known; i < column->len; i++)
            g_array_index(column, struct cell, i) = (struct cell){NAN, NAN};
    }
    return &g_array_index(column, struct cell, node);
}

static void add_stated(struct builder *builder, double *sum, double amount)
{
    if (fabs(amount) > AMOUNT_MAX)
        builder_fail(builder, "%g is too large for a measurement", amount);
    else if (!isnan(amount))
        *sum = isnan(*sum) ? amount : *sum + amount;
}

void builder_add(struct builder_thread *thread, const struct path *path, uint32_t metric,
                 double inclusive, double exclusive)
{
    uint32_t node = builder_node(thread, path);
    if (node == NO_INDEX)
        return;
    struct cell *cell = cell_at(thread, node, metric);
    add_stated(thread->builder, &cell->inclusive, inclusive);
    add_stated(thread->builder, &cell->exclusive, exclusive);
}

void builder_withhold(struct builder_thread *thread, const struct path *path, uint32_t metric,
                      double inclusive)
{
    if (metric == BUILDER_TIME)
        builder_fail(thread->builder, "a time that is no number");
    uint32_t node = builder_node(thread, path);
    if (node == NO_INDEX)
        return;
    struct cell *cell = cell_at(thread, node, metric);
    add_stated(thread->builder, &cell->inclusive, inclusive);
    *cell = (struct cell){isnan(inclusive) ? INFINITY : cell->inclusive, INFINITY};
}

void builder_add_calls(struct builder_thread *thread, const struct path *path, double calls)
{
    uint32_t index = builder_node(thread, path);
    if (index == NO_INDEX || isnan(calls) || !builder_takes_count(thread->builder, calls))
        return;
    struct node *node = thread_node(thread->thread, index);
    node->timed_calls = node->calls += (uint64_t)round(calls);
    node->flags &= ~(uint32_t)NODE_UNCOUNTED;
    builder_takes_count(thread->builder, (double)node->calls);
}

void builder_mark(struct builder_thread *thread, const struct path *path, enum node_flag flag)
{
    uint32_t index = builder_node(thread, path);
    if (index != NO_INDEX && index != 0)
        thread_node(thread->thread, index)->flags |=
            flag == NODE_SAMPLED ? flag | NODE_REPEATED : flag;
}
