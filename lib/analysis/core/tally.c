#include "lib/analysis/core/tally.h"

#include "lib/analysis/core/result.h"

/* An open call's counters are read before its time is, and a process's start after its clock. */
#define OPEN_SLACK_S 0.1
#define SHARE_SLACK 0.02

/* As fmin and fmax, which are calls. */
static double lesser(double known, double other)
{
    return isnan(known) || other < known ? other : known;
}

static double greater(double known, double other)
{
    return isnan(known) || other > known ? other : known;
}

static struct column *column_at(const struct figures *figures, guint index)
{
    return &g_array_index(figures->columns, struct column, index);
}

static guint column_count(const struct figures *figures)
{
    return figures->columns ? figures->columns->len : 0;
}

static void add_column(struct figures *figures, const struct column *part)
{
    for (guint i = 0; i < column_count(figures); i++) {
        struct column *sum = column_at(figures, i);
        if (sum->metric == part->metric) {
            sum->inclusive += part->inclusive;
            sum->exclusive += part->exclusive;
            sum->is_estimated |= part->is_estimated;
            sum->falls_short |= part->falls_short;
            sum->inclusive_s += part->inclusive_s;
            sum->exclusive_s += part->exclusive_s;
            sum->nodes_s += part->nodes_s;
            return;
        }
    }
    if (!figures->columns)
        figures->columns = g_array_new(FALSE, FALSE, sizeof(struct column));
    g_array_append_vals(figures->columns, part, 1);
}

const struct column *figures_column(const struct figures *figures, const char *metric)
{
    for (guint i = 0; i < column_count(figures); i++)
        if (strcmp(column_at(figures, i)->metric->name, metric) == 0)
            return column_at(figures, i);
    return NULL;
}

void figures_add(struct figures *sum, const struct figures *part)
{
    bool is_first = sum->threads == 0;
    sum->shortest_s = is_first ? part->shortest_s : lesser(sum->shortest_s, part->shortest_s);
    sum->longest_s = is_first ? part->longest_s : greater(sum->longest_s, part->longest_s);
    sum->threads += part->threads;
    sum->calls += part->calls;
    sum->timed_calls += part->timed_calls;
    sum->flags |= part->flags;
    sum->is_estimated |= part->is_estimated;
    sum->has_estimated_child |= part->has_estimated_child;
    sum->inclusive_s += part->inclusive_s;
    sum->exclusive_s += part->exclusive_s;
    for (guint i = 0; i < column_count(part); i++)
        add_column(sum, column_at(part, i));
}

double figures_calls(const struct figures *figures)
{
    return figures->flags & NODE_UNCOUNTED ? NAN : (double)figures->calls;
}

void figures_clear(struct figures *figures)
{
    if (figures->columns)
        g_array_unref(figures->columns);
    *figures = (struct figures){0};
}

bool reading_falls_short(double read_s, double whole_s, bool is_open)
{
    return whole_s - read_s > SHARE_SLACK * whole_s + (is_open ? OPEN_SLACK_S : 0);
}

bool column_is_partial(const struct column *column, const struct figures *figures)
{
    return column->is_counter &&
           (column->falls_short ||
            reading_falls_short(column->nodes_s, figures->inclusive_s, false));
}

static void put_reading(json_t *counter, const struct column *column, const struct figures *figures)
{
    put(counter, "estimated", json_boolean(column->is_estimated));
    put(counter, "partial", json_boolean(column_is_partial(column, figures)));
    put_real(counter, "inclusive_s", column->inclusive_s);
    put_real(counter, "exclusive_s", isnan(column->exclusive) ? NAN : column->exclusive_s);
}

static json_t *counters_of(const struct figures *figures)
{
    json_t *counters = json_object();
    for (guint i = 0; i < column_count(figures); i++) {
        const struct column *column = column_at(figures, i);
        if (strcmp(column->metric->name, WIRE_BYTES_SENT) == 0)
            continue;
        json_t *counter = json_object();
        put_amount(counter, "inclusive", column->inclusive);
        put_amount(counter, "exclusive", column->exclusive);
        if (column->is_counter)
            put_reading(counter, column, figures);
        put(counters, column->metric->name, counter);
    }
    return counters;
}

void figures_put(const struct figures *figures, const struct region *region, json_t *object)
{
    const struct column *sent = figures_column(figures, WIRE_BYTES_SENT);
    put_text(object, "kind", region_kind_name(region->kind));
    if (figures->flags & NODE_UNCOUNTED)
        put(object, "calls", NULL);
    else
        put_count(object, "calls", figures->calls);
    put_real(object, "inclusive_s", figures->inclusive_s);
    put_real(object, "exclusive_s", figures->exclusive_s);
    put(object, "estimated", json_boolean(figures->is_estimated));
    put(object, "exclusive_estimated",
        json_boolean(figures->is_estimated || figures->has_estimated_child));
    put_amount(object, "bytes_sent", sent ? sent->exclusive : figures->flags ? NAN : 0);
    put(object, "counters", counters_of(figures));
    put_real(object, "shortest_s", figures->threads ? figures->shortest_s : NAN);
    put_real(object, "longest_s", figures->threads ? figures->longest_s : NAN);
}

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
    for (uint32_t row = 0; row < tally->layout->count; row++)
        if (tally->figures[row].columns)
            figures_clear(&tally->figures[row]);
    g_array_unref(tally->used);
    g_free(tally->figures);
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
            lesser(figures->shortest_s, (double)node->min_ticks * seconds_per_tick);
        figures->longest_s =
            greater(figures->longest_s, (double)node->max_ticks * seconds_per_tick);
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
        add_column(figures_for(tally, node), &part);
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
        add_column(figures_for(tally, node), &part);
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
                add_column(figures_for(tally, node), &part);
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
