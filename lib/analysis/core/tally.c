#include "lib/analysis/core/tally.h"

void tally_init(struct tally *tally, const struct layout *layout)
{
    *tally = (struct tally){
        .layout = layout,
        .figures = g_new0(struct figures, layout->count),
        .used = g_array_sized_new(FALSE, FALSE, sizeof(uint32_t), layout->count),
    };
}

/* Rows keep the room of their columns. */
void tally_reset(struct tally *tally)
{
    for (guint i = 0; i < tally->used->len; i++) {
        struct figures *figures = &tally->figures[g_array_index(tally->used, uint32_t, i)];
        *figures = (struct figures){.columns = figures->columns};
        if (figures->columns)
            figures->columns->len = 0;
    }
    tally->used->len = 0;
}

void tally_clear(struct tally *tally)
{
    figures_free(tally->figures, tally->layout->count);
    g_array_unref(tally->used);
}

uint64_t thread_life_ticks(const struct thread *thread)
{
    return thread->nodes->len ? node_ticks(thread_node(thread, 0)) : 0;
}

double process_life_s(const struct process *process)
{
    uint64_t ticks = 0;
    for (guint i = 0; i < process->threads->len; i++)
        ticks = MAX(ticks, thread_life_ticks(process->threads->pdata[i]));
    return (double)ticks * process->seconds_per_tick;
}

uint64_t *thread_exclusive_ticks(const struct thread *thread)
{
    uint64_t *ticks = g_new0(uint64_t, thread->nodes->len);
    for (uint32_t i = 0; i < thread->nodes->len; i++) {
        const struct node *node = thread_node(thread, i);
        ticks[i] = node_ticks(node);
        if (node->flags & NODE_STATED)
            ticks[i] = node->flags & NODE_REPEATED ? 0 : node->own_ticks;
        else if (node->parent != NO_INDEX)
            ticks[node->parent] -= MIN(ticks[node->parent], node_ticks(node));
    }
    return ticks;
}

bool *thread_estimated_children(const struct thread *thread)
{
    bool *has_one = g_new0(bool, thread->nodes->len);
    for (uint32_t i = 1; i < thread->nodes->len; i++)
        has_one[thread_node(thread, i)->parent] |= node_blurs_parent(thread_node(thread, i));
    return has_one;
}

/* The figures of a node's row, to which the current thread is about to add. */
static inline struct figures *figures_for(struct tally *tally, const struct node *node)
{
    uint32_t row = tally->layout->row_of[node->path->id];
    struct figures *figures = &tally->figures[row];
    if (figures->threads == 0) {
        g_array_index(tally->used, uint32_t, tally->used->len++) = row; /* it has room for all */
        figures->shortest_s = figures->longest_s = NAN;
    }
    figures->threads += figures->latest_thread != tally->threads;
    figures->latest_thread = tally->threads;
    return figures;
}

/* Ended calls of unknown length, such as interrupted tasks, may be the shortest and the longest. */
static void add_extremes(struct figures *figures, const struct node *node, double seconds_per_tick)
{
    if (node->min_ticks <= node->max_ticks) {
        figures->shortest_s =
            known_lesser(figures->shortest_s, (double)node->min_ticks * seconds_per_tick);
        figures->longest_s =
            known_greater(figures->longest_s, (double)node->max_ticks * seconds_per_tick);
    } else if (node->calls && node->closed_ticks) {
        figures->shortest_s = -INFINITY;
        figures->longest_s = INFINITY;
    }
}

static void add_times(struct tally *tally, const struct thread *thread, double seconds_per_tick)
{
    g_autofree uint64_t *exclusive = thread_exclusive_ticks(thread);
    g_autofree bool *has_estimated_child = thread_estimated_children(thread);
    for (uint32_t i = 0; i < thread->nodes->len; i++) {
        const struct node *node = thread_node(thread, i);
        if (node->calls == 0 && node_ticks(node) == 0 && !node->flags)
            continue;
        struct figures *figures = figures_for(tally, node);
        if (node->flags & NODE_UNTIMED)
            figures->inclusive_s = figures->exclusive_s = NAN;
        if (node->flags & NODE_REPEATED)
            exclusive[i] = node->own_ticks;
        figures->flags |= node->flags;
        figures->calls += node->calls;
        figures->timed_calls += node->timed_calls;
        figures->is_estimated |= node_is_estimated(node);
        figures->has_estimated_child |= has_estimated_child[i];
        figures->exclusive_s += (double)exclusive[i] * seconds_per_tick;
        if (!tally->layout->is_nested[node->path->id])
            figures->inclusive_s += (double)node_ticks(node) * seconds_per_tick;
        add_extremes(figures, node, seconds_per_tick);
    }
}

static const struct value *value_at(const struct thread *thread, uint32_t index)
{
    return &g_array_index(thread->values, struct value, index);
}

/* An empty one if the node has none. */
static struct value own_value(const struct thread *thread, const struct node *node,
                              const struct metric *metric)
{
    for (uint32_t i = node->first_value; i != NO_INDEX; i = value_at(thread, i)->next)
        if (value_at(thread, i)->metric == metric)
            return *value_at(thread, i);
    return (struct value){0};
}

/* Children come after their parents, so one pass backwards sums every subtree. */
static void add_metric(struct tally *tally, const struct thread *thread,
                       const struct metric *metric)
{
    g_autofree double *below = g_new0(double, thread->nodes->len);
    for (uint32_t i = thread->nodes->len; i-- > 0;) {
        const struct node *node = thread_node(thread, i);
        if (node->first_value == NO_INDEX && below[i] == 0)
            continue;
        const struct value value = own_value(thread, node, metric);
        const double own = value.amount;
        if (own == 0 && below[i] == 0 && !(value.metric && node->calls)) /* a 0 that was measured */
            continue;
        double subtree = own + below[i];
        if (node->parent != NO_INDEX)
            below[node->parent] += subtree;
        struct column part = {.metric = metric,
                              .inclusive = tally->layout->is_nested[node->path->id] ? 0 : subtree,
                              .exclusive = own};
        figures_add_column(figures_for(tally, node), &part);
    }
}

/* What a counter has at and below one node. */
struct subtree {
    double amount;
    uint64_t read_ticks;
    uint64_t children_ticks;
    bool has_unread_child; /* whose events are therefore among the node's own */
    bool is_estimated;
    bool is_open;
};

static struct column reading_column(const struct value *own, const struct subtree *subtree,
                                    const struct node *node, double seconds_per_tick)
{
    const double own_s = (double)own->read_ticks * seconds_per_tick;
    const double read_s = (double)subtree->read_ticks * seconds_per_tick;
    const double node_s = (double)node_ticks(node) * seconds_per_tick;
    const double self_s = node_s - (double)subtree->children_ticks * seconds_per_tick;
    const bool holds_children =
        subtree->has_unread_child ||
        (subtree->children_ticks && reading_falls_short(self_s, own_s, subtree->is_open));
    return (struct column){
        .metric = own->metric,
        .inclusive = subtree->amount,
        .exclusive = holds_children ? NAN : own->amount,
        .is_counter = true,
        .is_estimated = subtree->is_estimated,
        .falls_short = reading_falls_short(read_s, node_s, subtree->is_open),
        .inclusive_s = read_s,
        .exclusive_s = own_s,
        .nodes_s = node_s,
    };
}

static void add_counter(struct tally *tally, const struct thread *thread,
                        const struct metric *metric, double seconds_per_tick)
{
    g_autofree struct subtree *subtrees = g_new0(struct subtree, thread->nodes->len);
    subtrees[0].is_open = true;
    for (guint i = 0; i < thread->stack->len; i++)
        subtrees[g_array_index(thread->stack, uint32_t, i)].is_open = true;
    for (uint32_t i = thread->nodes->len; i-- > 0;) {
        const struct node *node = thread_node(thread, i);
        const struct value own = own_value(thread, node, metric);
        struct subtree *subtree = &subtrees[i];
        subtree->amount += own.amount;
        subtree->read_ticks += own.read_ticks;
        subtree->is_estimated |= own.is_estimated;
        const bool is_read = own.is_counter && subtree->read_ticks;
        if (node->parent != NO_INDEX) {
            struct subtree *parent = &subtrees[node->parent];
            parent->amount += subtree->amount;
            parent->read_ticks += subtree->read_ticks;
            parent->children_ticks += node_ticks(node);
            parent->has_unread_child |= !is_read && node_ticks(node);
            parent->is_estimated |= subtree->is_estimated;
        }
        if (!is_read)
            continue;
        struct column part = reading_column(&own, subtree, node, seconds_per_tick);
        if (tally->layout->is_nested[node->path->id])
            part.inclusive = part.inclusive_s = part.nodes_s = 0;
        figures_add_column(figures_for(tally, node), &part);
    }
}

static bool has_stated(const struct thread *thread)
{
    for (uint32_t i = 0; i < thread->values->len; i++)
        if (value_at(thread, i)->is_stated)
            return true;
    return false;
}

static void add_stated(struct tally *tally, const struct thread *thread)
{
    for (uint32_t i = 0; i < thread->nodes->len; i++) {
        const struct node *node = thread_node(thread, i);
        /* A merged counter is known by call path, and not by site. */
        const bool is_split = tally->layout->rows[tally->layout->row_of[node->path->id]].site;
        for (uint32_t v = node->first_value; v != NO_INDEX; v = value_at(thread, v)->next) {
            const struct value *value = value_at(thread, v);
            const struct column part = {
                .metric = value->metric,
                .inclusive = tally->layout->is_nested[node->path->id] ? 0 : value->inclusive,
                .exclusive = value->is_counter ? NAN : value->amount,
            };
            if (value->is_stated && !is_split)
                figures_add_column(figures_for(tally, node), &part);
        }
    }
}

void tally_add_thread(struct tally *tally, const struct process *process,
                      const struct thread *thread)
{
    tally->threads++;
    add_times(tally, thread, process->seconds_per_tick);
    if (has_stated(thread))
        add_stated(tally, thread);
    g_autoptr(GHashTable) seen = thread->values->len ? g_hash_table_new(NULL, NULL) : NULL;
    for (uint32_t i = 0; i < thread->values->len; i++) {
        const struct value *value = value_at(thread, i);
        if (value->is_stated || !g_hash_table_add(seen, (void *)value->metric))
            continue;
        if (value->is_counter)
            add_counter(tally, thread, value->metric, process->seconds_per_tick);
        else
            add_metric(tally, thread, value->metric);
    }
}

void tally_add_process(struct tally *tally, const struct process *process)
{
    for (guint i = 0; i < process->threads->len; i++)
        tally_add_thread(tally, process, process->threads->pdata[i]);
}

void tally_add_members(struct tally *tally, const struct scope *scope, guint first, guint end)
{
    for (guint i = first; i < end; i++)
        tally_add_process(tally, scope_member(scope, i)->process);
}
