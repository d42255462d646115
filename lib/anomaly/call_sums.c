#include "lib/anomaly/call_sums.h"

#include "lib/anomaly/call_list.h"

struct call_sums {
    GArray *calls;  /* the first `count` are in use */
    GArray *places; /* uint32_t by path id: where in `calls` it was last; may be stale */

    /* Of the report at hand. */
    const struct process *process;
    const struct outline *outline;
    uint32_t count;
    bool is_out_of_order;
    uint32_t mpi_thread; /* the latest that has called MPI */
    double other_root_s; /* of the thread at hand, if it is not the first */
    uint32_t other_thread;

    /* Of the thread that was asked for last. */
    uint32_t thread_index;
    const struct thread *thread; /* NULL if there is none */
    const struct node *nodes;
    uint32_t node_count;
    const uint32_t *owners; /* NULL if each node is its own */
};

struct call_sums *call_sums_create(void)
{
    struct call_sums *sums = g_new(struct call_sums, 1);
    *sums = (struct call_sums){g_array_new(FALSE, FALSE, sizeof(struct graph_call)),
                               .places = g_array_new(FALSE, TRUE, sizeof(uint32_t))};
    return sums;
}

void call_sums_destroy(struct call_sums *sums)
{
    g_array_unref(sums->calls);
    g_array_unref(sums->places);
    g_free(sums);
}

void call_sums_begin(struct call_sums *sums, const struct process *process,
                     const struct outline *outline)
{
    *sums = (struct call_sums){sums->calls, sums->places, .process = process, .outline = outline,
                               .thread_index = NO_INDEX};
}

static void make_room(struct call_sums *sums, const struct path *path)
{
    if (path->id >= sums->places->len)
        g_array_set_size(sums->places, path->id + 1);
    if (sums->count == sums->calls->len)
        g_array_set_size(sums->calls, 2 * sums->count + 16);
}

static inline struct graph_call *call_of(struct call_sums *sums, const struct path *path)
{
    if (path->id >= sums->places->len || sums->count == sums->calls->len)
        make_room(sums, path);
    struct graph_call *calls = (struct graph_call *)sums->calls->data;
    uint32_t *place = &g_array_index(sums->places, uint32_t, path->id);
    if (call_list_place(calls, &sums->count, place, path))
        sums->is_out_of_order |= *place && calls[*place - 1].path->id > path->id;
    return &calls[*place];
}

static void choose_thread(struct call_sums *sums, uint32_t index)
{
    const GPtrArray *threads = sums->process->threads;
    sums->thread_index = index;
    sums->thread = index < threads->len ? threads->pdata[index] : NULL;
    sums->nodes = sums->thread ? (const struct node *)sums->thread->nodes->data : NULL;
    sums->node_count = sums->thread ? sums->thread->nodes->len : 0;
    sums->owners = sums->thread && sums->outline ? outline_owners(sums->outline, index) : NULL;
}

static inline uint32_t owner_of(const struct call_sums *sums, uint32_t node)
{
    return sums->owners ? sums->owners[node] : node;
}

/* Chooses its thread. NULL if there is no such node, or if its time is a part of its caller's. */
static inline const struct node *changed_node(struct call_sums *sums, const struct change *change)
{
    if (change->thread != sums->thread_index)
        choose_thread(sums, change->thread);
    const uint32_t index = change->index;
    return index < sums->node_count && owner_of(sums, index) == index ? &sums->nodes[index] : NULL;
}

/* The (root) of a thread in a pool is idleness, and grows whenever the rank waits. */
static void end_other_thread(struct call_sums *sums)
{
    if (sums->other_thread && sums->mpi_thread == sums->other_thread)
        call_of(sums, thread_node(sums->process->threads->pdata[sums->other_thread], 0)->path)
            ->seconds += (float)sums->other_root_s;
    sums->other_root_s = 0;
}

static inline void add_seconds(struct call_sums *sums, uint32_t thread, const struct path *path,
                               double seconds)
{
    if (thread && !path->parent)
        sums->other_root_s += seconds;
    else
        call_of(sums, path)->seconds += (float)seconds;
}

G_GNUC_NO_INLINE static void add_node(struct call_sums *sums, const struct change *change,
                                      const struct node *node)
{
    if (change->thread != sums->other_thread)
        end_other_thread(sums);
    sums->other_thread = change->thread;
    const double seconds = (double)change->total * sums->process->seconds_per_tick;
    if (!node->path->parent) {
        add_seconds(sums, change->thread, node->path, seconds);
        return;
    }
    add_seconds(sums, change->thread, sums->nodes[owner_of(sums, node->parent)].path, -seconds);
    struct graph_call *call = call_of(sums, node->path);
    call->seconds += (float)seconds;
    if (call->calls == 0) /* the first thread's changes come first */
        call->is_aside = change->thread && node->path->region->kind != WIRE_MPI;
    call->calls += (float)MAX(change->count, 0);
    call->is_estimated |= node_is_estimated(node);
    if (node->path->region->kind == WIRE_MPI)
        sums->mpi_thread = change->thread;
}

void call_sums_take_node(struct call_sums *sums, const struct change *change)
{
    const struct node *node = changed_node(sums, change);
    if (node)
        add_node(sums, change, node);
}

void call_sums_take_value(struct call_sums *sums, const struct change *change)
{
    const struct node *node = changed_node(sums, change);
    for (uint32_t at = node ? node->first_value : NO_INDEX; at != NO_INDEX;) {
        const struct value *value = &g_array_index(sums->thread->values, struct value, at);
        if (value->metric->id == change->metric && value->metric->use == METRIC_PAYLOAD)
            call_of(sums, node->path)->bytes += graph_amount(change->amount);
        at = value->next;
    }
}

static void take_timings(struct call_sums *sums, const GArray *timings)
{
    const double seconds_per_tick = sums->process->seconds_per_tick;
    for (guint i = 0; timings && i < timings->len; i++) {
        const struct call_timing *timing = &g_array_index(timings, struct call_timing, i);
        choose_thread(sums, timing->thread);
        if (timing->node >= sums->node_count)
            continue;
        const uint32_t owner = owner_of(sums, timing->node);
        const struct node *node = &sums->nodes[owner];
        const struct path *path = node->path;
        if (timing->thread && !path->parent)
            continue;
        struct graph_call *call = call_of(sums, path);
        if (owner != timing->node) {
            if (timing->open_ticks) /* so its owner is the innermost */
                call->open_s += graph_amount((double)node->open_ticks * seconds_per_tick);
            continue;
        }
        call->open_calls += (float)timing->is_open;
        call->open_s += graph_amount((double)timing->open_ticks * seconds_per_tick);
        if (timing->thread && !path->parent->parent)
            continue;
        for (int kind = 0; kind < LEAD_KINDS; kind++) {
            call->leads[kind].seconds +=
                graph_amount((double)timing->leads[kind].ticks * seconds_per_tick);
            call->leads[kind].count += (float)timing->leads[kind].count;
        }
    }
}

const GArray *call_sums_finish(struct call_sums *sums, const GArray *timings)
{
    end_other_thread(sums);
    take_timings(sums, timings);
    g_array_set_size(sums->calls, sums->count);
    for (guint i = 0; i < sums->calls->len; i++) {
        struct graph_call *call = &g_array_index(sums->calls, struct graph_call, i);
        call->seconds = graph_amount(call->seconds);
    }
    if (sums->is_out_of_order)
        g_array_sort(sums->calls, call_list_order);
    return sums->calls;
}
