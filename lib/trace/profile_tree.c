#include "lib/trace/profile_tree.h"

#include "lib/base/hash.h"
#include "lib/trace/trace.h"

#define LEAD_MEMORY 64
#define STRETCH_NS 100000 /* that usually come before a call, if that is work */
#define BURST_FACTOR 16   /* by which an entry in a burst comes sooner than the mean */

struct open_call {
    uint32_t node;
    bool is_from_start; /* its entry is in the trace */
    int64_t entered_ns;
    int64_t counted_ns; /* its node has its time up to here */
};

/* A node as of the last slice. */
struct told {
    uint64_t calls;
    uint64_t ticks;
    bool has_changed;
    struct call_lead leads[LEAD_KINDS]; /* since then */
    float usual_lead_ns;
};

struct call_tree {
    struct definitions *definitions;
    struct thread *thread;
    uint32_t thread_index;
    GHashTable *children; /* the index of a node, by its parent's and its region's id */
    GArray *stack;        /* struct open_call */
    GArray *told;         /* struct told, by node */
    GArray *told_amounts; /* double, by value */
    GArray *changed;      /* uint32_t nodes */
    int64_t latest_ns;    /* of an entry or exit */
    uint32_t latest_led;  /* the node of the latest entry that ended a stretch of work */
};

static guint hash_child(const void *key)
{
    return hash_finish(hash_mix(0, GPOINTER_TO_SIZE(key)));
}

static uint32_t add_node(struct call_tree *tree, uint32_t parent, const struct path *path)
{
    g_array_set_size(tree->told, tree->told->len + 1);
    return thread_add_node(tree->thread, parent, path);
}

struct call_tree *call_tree_create(struct job *job, struct process *process)
{
    struct call_tree *tree = g_new(struct call_tree, 1);
    *tree = (struct call_tree){
        .definitions = job->definitions,
        .children = g_hash_table_new(hash_child, NULL),
        .stack = g_array_new(FALSE, FALSE, sizeof(struct open_call)),
        .told = g_array_new(FALSE, TRUE, sizeof(struct told)),
        .told_amounts = g_array_new(FALSE, TRUE, sizeof(double)),
        .changed = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
    };
    tree->thread_index = process->threads->len;
    tree->thread = process_add_thread(process);
    add_node(tree, NO_INDEX, job->lists.paths->pdata[0]);
    return tree;
}

void call_tree_destroy(struct call_tree *tree)
{
    if (!tree)
        return;
    g_hash_table_unref(tree->children);
    g_array_unref(tree->stack);
    g_array_unref(tree->told);
    g_array_unref(tree->told_amounts);
    g_array_unref(tree->changed);
    g_free(tree);
}

static struct open_call *open_call_at(const struct call_tree *tree, guint depth)
{
    return &g_array_index(tree->stack, struct open_call, depth);
}

uint32_t call_tree_current(const struct call_tree *tree)
{
    return tree->stack->len ? open_call_at(tree, tree->stack->len - 1)->node : 0;
}

static struct node *edit(struct call_tree *tree, uint32_t index)
{
    struct told *told = &g_array_index(tree->told, struct told, index);
    if (!told->has_changed)
        g_array_append_val(tree->changed, index);
    told->has_changed = true;
    return thread_node(tree->thread, index);
}

static uint32_t child_of(struct call_tree *tree, uint32_t parent, const struct region *region)
{
    void *key = GSIZE_TO_POINTER((uint64_t)parent << 32 | region->id);
    uint32_t child = GPOINTER_TO_UINT(g_hash_table_lookup(tree->children, key));
    if (child)
        return child;
    const struct path *above = thread_node(tree->thread, parent)->path;
    child = add_node(tree, parent, definitions_path(tree->definitions, above, region, NULL));
    g_hash_table_insert(tree->children, key, GUINT_TO_POINTER(child));
    return child;
}

/* The mean follows slowly and resists outliers, so that a stall makes no burst of what follows. */
static void note_lead(struct call_tree *tree, uint32_t node, uint64_t calls, int64_t lead_ns)
{
    struct told *told = &g_array_index(tree->told, struct told, node);
    const float most_ns =
        calls > LEAD_MEMORY ? BURST_FACTOR * told->usual_lead_ns + 1000 : G_MAXFLOAT;
    told->usual_lead_ns +=
        (MIN((float)lead_ns, most_ns) - told->usual_lead_ns) / (float)CLAMP(calls, 1, LEAD_MEMORY);
    struct call_lead *lead =
        &told->leads[node == tree->latest_led ? LEAD_AFTER_SAME : LEAD_AFTER_OTHER];
    lead->ticks += (uint64_t)lead_ns;
    if (BURST_FACTOR * (float)lead_ns < told->usual_lead_ns)
        return;
    lead->count++;
    if (told->usual_lead_ns >= STRETCH_NS)
        tree->latest_led = node;
}

void call_tree_enter(struct call_tree *tree, const struct region *region, int64_t time_ns,
                     unsigned flags)
{
    const struct open_call call = {
        .node = region ? child_of(tree, call_tree_current(tree), region) : 0,
        .is_from_start = !(flags & CALL_CONTINUED),
        .entered_ns = time_ns,
        .counted_ns = time_ns,
    };
    g_array_append_val(tree->stack, call);
    struct node *node = edit(tree, call.node);
    node->timed_calls = node->calls += call.is_from_start;
    if (region)
        note_lead(tree, call.node, node->calls, time_ns - tree->latest_ns);
    tree->latest_ns = time_ns;
}

static struct node *count_until(struct call_tree *tree, struct open_call *call, int64_t time_ns)
{
    struct node *node = edit(tree, call->node);
    node->closed_ticks += (uint64_t)(time_ns - call->counted_ns);
    call->counted_ns = time_ns;
    return node;
}

void call_tree_leave(struct call_tree *tree, int64_t time_ns, unsigned flags)
{
    if (tree->stack->len == 0)
        return;
    struct open_call *call = open_call_at(tree, tree->stack->len - 1);
    struct node *node = count_until(tree, call, time_ns);
    tree->latest_ns = time_ns;
    if (flags & CALL_WITHDRAWN && node->calls > 0)
        node->timed_calls = --node->calls;
    if (call->is_from_start && !(flags & (CALL_WITHDRAWN | CALL_CUT))) {
        node->min_ticks = MIN(node->min_ticks, (uint64_t)(time_ns - call->entered_ns));
        node->max_ticks = MAX(node->max_ticks, (uint64_t)(time_ns - call->entered_ns));
    }
    g_array_set_size(tree->stack, tree->stack->len - 1);
}

void call_tree_add(struct call_tree *tree, uint32_t node, const struct metric *metric,
                   double amount)
{
    edit(tree, node);
    struct value *value = thread_value(tree->thread, node, metric);
    value->amount = CLAMP(value->amount + amount, -G_MAXDOUBLE, G_MAXDOUBLE);
}

static void tell_values(struct call_tree *tree, uint32_t node, GArray *changes)
{
    for (uint32_t at = thread_node(tree->thread, node)->first_value; at != NO_INDEX;) {
        const struct value *value = &g_array_index(tree->thread->values, struct value, at);
        double *told = &g_array_index(tree->told_amounts, double, at);
        const struct change change = {CHANGE_VALUE, tree->thread_index, node, value->metric->id,
                                      .amount = value->amount - *told};
        if (change.amount != 0)
            g_array_append_val(changes, change);
        *told = value->amount;
        at = value->next;
    }
}

static void tell_timings(const struct call_tree *tree, int64_t end_ns, GArray *timings)
{
    for (guint depth = 0; depth < tree->stack->len; depth++) {
        const struct call_timing open = {
            tree->thread_index, open_call_at(tree, depth)->node, .is_open = true,
            .open_ticks = depth + 1 == tree->stack->len ? (uint64_t)(end_ns - tree->latest_ns) : 0};
        g_array_append_val(timings, open);
    }
    for (guint i = 0; i < tree->changed->len; i++) {
        const uint32_t node = g_array_index(tree->changed, uint32_t, i);
        const struct told *told = &g_array_index(tree->told, struct told, node);
        const struct call_timing led = {tree->thread_index, node,
                                        .leads = {told->leads[0], told->leads[1]}};
        g_array_append_val(timings, led);
    }
}

void call_tree_end_slice(struct call_tree *tree, int64_t end_ns, GArray *changes, GArray *timings)
{
    if (timings)
        tell_timings(tree, end_ns, timings);
    for (guint depth = 0; depth < tree->stack->len; depth++)
        count_until(tree, open_call_at(tree, depth), end_ns);
    g_array_set_size(tree->told_amounts, tree->thread->values->len);
    for (guint i = 0; i < tree->changed->len; i++) {
        uint32_t index = g_array_index(tree->changed, uint32_t, i);
        const struct node *node = thread_node(tree->thread, index);
        struct told *told = &g_array_index(tree->told, struct told, index);
        const struct change change = {CHANGE_NODE, tree->thread_index, index,
                                      .count = (int64_t)(node->calls - told->calls),
                                      .total = (int64_t)(node->closed_ticks - told->ticks)};
        g_array_append_val(changes, change);
        *told =
            (struct told){node->calls, node->closed_ticks, .usual_lead_ns = told->usual_lead_ns};
        tell_values(tree, index, changes);
    }
    g_array_set_size(tree->changed, 0);
}
