#include "lib/anomaly/reading.h"

#include "lib/anomaly/call_sums.h"
#include "lib/anomaly/usage.h"

struct reader {
    struct call_sums *calls;
    GArray *edges;
    GArray *has_events;  /* bool by process: once true, it stays */
    GPtrArray *outlines; /* by process; NULL unless it is frugal */

    /* Of the reading at hand. */
    const struct process *process;
    struct graph_node *node;
    int64_t hottest_ns;
};

struct reader *reader_create(void)
{
    struct reader *reader = g_new(struct reader, 1);
    *reader = (struct reader){
        .calls = call_sums_create(),
        .edges = g_array_new(FALSE, FALSE, sizeof(struct graph_edge)),
        .has_events = g_array_new(FALSE, TRUE, sizeof(bool)),
    };
    return reader;
}

static void destroy_outline(void *outline)
{
    outline_destroy(outline);
}

struct reader *reader_create_frugal(void)
{
    struct reader *reader = reader_create();
    reader->outlines = g_ptr_array_new_with_free_func(destroy_outline);
    return reader;
}

void reader_destroy(struct reader *reader)
{
    g_clear_pointer(&reader->outlines, g_ptr_array_unref);
    call_sums_destroy(reader->calls);
    g_array_unref(reader->edges);
    g_array_unref(reader->has_events);
    g_free(reader);
}

static void take_spot(struct reader *reader, const struct change *change)
{
    const GPtrArray *threads = reader->process->threads;
    const struct thread *thread =
        change->thread < threads->len ? threads->pdata[change->thread] : NULL;
    if (!thread || change->index >= thread->spots->len || change->total <= reader->hottest_ns)
        return;
    const struct spot *spot = thread_spot(thread, change->index);
    if (thread_node(thread, spot->node)->path->region->kind == WIRE_MPI)
        return;
    reader->hottest_ns = change->total;
    reader->node->hot_site = spot->site;
}

static void take_pair(struct reader *reader, const struct change *change)
{
    const struct graph_edge edge = {change->index, graph_amount((double)change->count),
                                    graph_amount((double)change->total)};
    g_array_append_val(reader->edges, edge);
}

static void take_change(struct reader *reader, const struct change *change)
{
    if (change->type == CHANGE_NODE)
        call_sums_take_node(reader->calls, change);
    else if (change->type == CHANGE_VALUE)
        call_sums_take_value(reader->calls, change);
    else if (change->type == CHANGE_PAIR)
        take_pair(reader, change);
    else if (change->type == CHANGE_COUNTER)
        usage_take(&reader->node->usage, reader->process, change);
    else if (change->type == CHANGE_SPOT)
        take_spot(reader, change);
}

static void *copy_after(void **room, const GArray *list, size_t element_size)
{
    void *start = *room;
    if (list->len)
        memcpy(start, list->data, list->len * element_size);
    *room = (char *)start + list->len * element_size;
    return start;
}

size_t reading_size(const struct reading *reading)
{
    const struct graph_node *node = &reading->node;
    return sizeof *reading + node->call_count * sizeof *node->calls +
           node->edge_count * sizeof *node->edges;
}

static struct reading *seal(const struct reader *reader, const GArray *calls, struct reading *draft)
{
    draft->node.call_count = calls->len;
    draft->node.edge_count = reader->edges->len;
    struct reading *reading = g_malloc(reading_size(draft));
    void *room = reading + 1;
    *reading = *draft;
    reading->node.calls = copy_after(&room, calls, sizeof(struct graph_call));
    reading->node.edges = copy_after(&room, reader->edges, sizeof(struct graph_edge));
    return reading;
}

static struct reading draft_for(const struct process *process, uint32_t index,
                                enum node_state state, int64_t start_ns, int64_t end_ns)
{
    return (struct reading){
        .process = index,
        .step = process->step,
        .is_last = process->ending != WIRE_RUNNING && end_ns >= process->latest_ns,
        .start_ns = start_ns,
        .end_ns = end_ns,
        .node = {process->rank, process->host, .state = state,
                 .covered_s = (float)((double)(end_ns - start_ns) / 1e9)},
    };
}

static bool has_events(struct reader *reader, const struct process *process, uint32_t index)
{
    if (index >= reader->has_events->len)
        g_array_set_size(reader->has_events, index + 1);
    bool *known = &g_array_index(reader->has_events, bool, index);
    return *known = *known || process_has_events(process);
}

static const struct outline *outline_for(struct reader *reader, const struct reading *draft)
{
    GPtrArray *outlines = reader->outlines;
    if (!outlines)
        return NULL;
    if (draft->process >= outlines->len)
        g_ptr_array_set_size(outlines, (int)draft->process + 1);
    if (!outlines->pdata[draft->process])
        outlines->pdata[draft->process] = outline_create();
    outline_extend(outlines->pdata[draft->process], reader->process, draft->node.covered_s);
    return outlines->pdata[draft->process];
}

const struct outline *reader_outline(const struct reader *reader, uint32_t index)
{
    return index < reader->outlines->len ? reader->outlines->pdata[index] : NULL;
}

struct reading *reader_read(struct reader *reader, const struct process *process, uint32_t index,
                            int64_t start_ns, int64_t end_ns, const GArray *changes,
                            const GArray *timings)
{
    struct reading draft = draft_for(process, index, NODE_EXACT, start_ns, end_ns);
    draft.has_events = has_events(reader, process, index);
    draft.node.has_open_calls = timings != NULL;
    draft.node.usage = usage_begin(process);
    reader->process = process;
    reader->node = &draft.node;
    reader->hottest_ns = reader->edges->len = 0;
    call_sums_begin(reader->calls, process, outline_for(reader, &draft));
    for (guint i = 0; i < changes->len; i++)
        take_change(reader, &g_array_index(changes, struct change, i));
    reader->node = NULL;
    return seal(reader, call_sums_finish(reader->calls, timings), &draft);
}

struct reading *reading_without_figures(const struct process *process, uint32_t index,
                                        enum node_state state, int64_t end_ns)
{
    const struct reading draft = draft_for(process, index, state, process->latest_ns, end_ns);
    return g_memdup2(&draft, sizeof draft);
}
