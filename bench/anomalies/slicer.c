/* Cuts a simulated run into the graphs that perfd would make of its trace, or of its reports. */
#include "slicer.h"

#define MAX_PATHS 32
#define SLICE_S 0.1
#define LEAD_MEMORY 64 /* these three as in lib/trace/profile_tree.c */
#define BURST_FACTOR 16
#define STRETCH_S 1e-4f

struct cursor {
    guint next; /* operation */
    bool is_in_call;
    const struct path *open, *latest_led;
    double counted_s, latest_s; /* up to which time is counted; of the latest entry or exit */
    struct {
        float calls, usual_lead_s;
    } past[MAX_PATHS];
    struct graph_call calls[MAX_PATHS]; /* of the slice at hand */
};

static struct region regions[REGION_COUNT + 1] = {[REGION_COUNT] = {.name = "(root)"}};
static struct path paths[MAX_PATHS] = {{.region = &regions[REGION_COUNT]}};

const struct path *slicer_path(uint32_t id)
{
    return id < MAX_PATHS ? &paths[id] : NULL;
}

static const struct path *child(const struct path *parent, enum part part)
{
    static uint32_t children[MAX_PATHS][REGION_COUNT], count = 1;
    uint32_t *id = &children[parent->id][part];
    if (!*id) {
        g_assert(count < MAX_PATHS);
        *id = count++;
        regions[part] =
            (struct region){part, part >= INIT ? WIRE_MPI : WIRE_REGION, region_names[part]};
        paths[*id] = (struct path){.id = *id, .parent = parent, .region = &regions[part]};
    }
    return &paths[*id];
}

static void count_until(struct cursor *cursor, double time_s)
{
    cursor->calls[cursor->open->id].path = cursor->open;
    cursor->calls[cursor->open->id].seconds += (float)(time_s - cursor->counted_s);
    cursor->counted_s = time_s;
}

static void enter(const struct run *run, struct cursor *cursor, enum part part)
{
    cursor->open = child(cursor->open, part);
    struct graph_call *call = &cursor->calls[cursor->open->id];
    const float calls = ++cursor->past[cursor->open->id].calls;
    const float lead_s = (float)(cursor->counted_s - cursor->latest_s);
    float *usual_s = &cursor->past[cursor->open->id].usual_lead_s;
    const float most_s = calls > LEAD_MEMORY ? BURST_FACTOR * *usual_s + 1e-6f : lead_s;
    *usual_s += (MIN(lead_s, most_s) - *usual_s) / MIN(calls, LEAD_MEMORY);
    call->path = cursor->open;
    call->calls++;
    call->bytes += part == SENDRECV || part == ISEND ? (float)run->shape.message_bytes : 0;
    struct graph_lead *lead = &call->leads[call->path == cursor->latest_led];
    lead->seconds += lead_s;
    lead->count += BURST_FACTOR * lead_s >= *usual_s;
    if (BURST_FACTOR * lead_s >= *usual_s && *usual_s >= STRETCH_S)
        cursor->latest_led = call->path;
    cursor->latest_s = cursor->counted_s;
}

static void advance(const struct run *run, struct cursor *cursor, int rank, double until_s)
{
    for (; cursor->next < run->operations->len; cursor->next++) {
        const struct operation *now =
            &g_array_index(run->operations, struct operation, cursor->next);
        const bool is_recorded = now->region >= INIT || !run->shape.is_bare;
        if (now->kind != CLOSE && !cursor->is_in_call && is_recorded)
            enter(run, cursor, now->region);
        cursor->is_in_call = now->kind == CALL && now->ends[rank] > until_s;
        if (now->kind == CALL)
            count_until(cursor, MIN(now->ends[rank], until_s));
        if (cursor->is_in_call)
            return;
        if (now->kind != OPEN && is_recorded) {
            cursor->open = cursor->open->parent;
            cursor->latest_s = cursor->counted_s;
        }
    }
}

static void add_calls(struct graph *graph, struct graph_node *node, struct cursor *cursor)
{
    for (const struct path *path = cursor->open; path; path = path->parent) {
        cursor->calls[path->id].path = path;
        cursor->calls[path->id].open_calls = 1;
        if (path == cursor->open)
            cursor->calls[path->id].open_s = (float)(cursor->counted_s - cursor->latest_s);
    }
    for (struct graph_call *call = cursor->calls; call < cursor->calls + MAX_PATHS; call++) {
        if (!call->path)
            continue;
        if (!node->has_leads)
            memset(call->leads, 0, sizeof call->leads);
        g_array_append_vals(graph->calls, call, 1);
        node->call_count++;
        *call = (struct graph_call){0};
    }
}

/* The detector goes only by where an edge leads. */
static void add_edges(struct graph *graph, const struct run *run, int rank)
{
    for (int direction = 0; direction < run->shape.directions; direction++) {
        const struct graph_edge edge = {.to = machine_neighbour(run, rank, direction)};
        g_array_append_val(graph->edges, edge);
        graph->nodes[rank].edge_count++;
    }
}

static struct graph_node node_for(const struct run *run, int rank, bool is_live)
{
    static const char hosts[4096]; /* only their addresses matter */
    return (struct graph_node){
        .rank = rank,
        .host = &hosts[node_of(run, rank) % sizeof hosts],
        .state = NODE_EXACT,
        .covered_s = SLICE_S,
        .has_open_calls = true,
        .has_leads = !is_live,
        .usage = {NAN, NAN, NAN, NAN},
    };
}

void slicer_walk(const struct run *run, bool is_live, graph_visitor *visit, void *context)
{
    g_autofree struct cursor *cursors = g_new0(struct cursor, run->size);
    for (int rank = 0; rank < run->size; rank++)
        cursors[rank].open = &paths[0];
    const int64_t slice_ns = (int64_t)(SLICE_S * 1e9);
    for (int64_t end = 1; (double)end * SLICE_S < run->now[0]; end++) {
        struct graph *graph = graph_create((end - 1) * slice_ns, end * slice_ns, run->size);
        for (int rank = 0; rank < run->size; rank++) {
            graph->nodes[rank] = node_for(run, rank, is_live);
            advance(run, &cursors[rank], rank, (double)end * SLICE_S);
            add_calls(graph, &graph->nodes[rank], &cursors[rank]);
            add_edges(graph, run, rank);
        }
        blend_finish(graph);
        visit(context, graph);
        graph_unref(graph);
    }
}
