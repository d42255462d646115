#include "lib/anomaly/grid.h"

#include "lib/anomaly/blend.h"
#include "lib/anomaly/seats.h"

#define PATIENCE_SLICES 3
#define PATIENCE_NS 300000000
/* A report that spans more says nothing of any one slice, and would take long to spread. */
#define SPREAD_MAX 600

struct grid {
    int64_t origin_ns, slice_ns;
    graph_visitor *visit;
    void *context;
    struct seats seats;
    int64_t patience_ns; /* with a process whose reading is missing */
    guint call_count;    /* of the latest graph */
    int64_t next_slice;
    int64_t known_until; /* the slice after the last of which anything is known */
};

struct grid *grid_create(int64_t origin_ns, int64_t slice_ns, graph_visitor *visit, void *context)
{
    struct grid *grid = g_new(struct grid, 1);
    *grid =
        (struct grid){origin_ns, slice_ns, visit, .context = context, .patience_ns = PATIENCE_NS};
    seats_init(&grid->seats);
    return grid;
}

void grid_destroy(struct grid *grid)
{
    seats_clear(&grid->seats);
    g_free(grid);
}

void grid_reserve(struct grid *grid, int32_t rank, const char *host)
{
    seats_add(&grid->seats, rank, host);
}

static int64_t nearest_edge(const struct grid *grid, int64_t time_ns)
{
    const int64_t from_origin_ns = time_ns - grid->origin_ns;
    const int64_t half_ns = grid->slice_ns / 2;
    return (from_origin_ns + (from_origin_ns < 0 ? -half_ns : half_ns)) / grid->slice_ns;
}

struct span {
    int64_t first, end;
};

static struct span span_of(const struct grid *grid, const struct reading *reading)
{
    /* Reports that are short beside the slice go by their middles. */
    const int64_t length_ns = reading->end_ns - reading->start_ns;
    if (2 * length_ns <= grid->slice_ns) {
        const int64_t slice =
            nearest_edge(grid, reading->start_ns + length_ns / 2 - grid->slice_ns / 2);
        return (struct span){slice, slice + 1};
    }
    const int64_t first = nearest_edge(grid, reading->start_ns);
    return (struct span){first, MAX(nearest_edge(grid, reading->end_ns), first + 1)};
}

/* The slice after the last that no later reading of the process can add to. */
static int64_t whole_until(const struct grid *grid, const struct reading *reading)
{
    const int64_t length_ns = MIN(reading->end_ns - reading->start_ns, grid->slice_ns);
    return nearest_edge(grid, reading->end_ns + length_ns / 2 - grid->slice_ns / 2);
}

void grid_add(struct grid *grid, struct reading *reading)
{
    g_autofree struct reading *owned = reading;
    struct seat *seat = seats_take(&grid->seats, reading);
    if (!seat)
        return;
    if (reading->was_held)
        grid->patience_ns = PATIENCE_NS + READING_HELD_MAX_NS;
    const struct span span = span_of(grid, reading);
    const int64_t until = whole_until(grid, reading);
    if (seat->first_slice == INT64_MAX) {
        g_queue_clear_full(&seat->readings, g_free);
        seat->first_slice = span.first;
        seat->stopped_until = 0;
    }
    if (reading->node.state == NODE_STOPPED)
        seat->stopped_until = until;
    if (reading->node.state == NODE_EXACT)
        seat->told_until = until;
    if (reading->node.state != NODE_GAP)
        grid->known_until = MAX(grid->known_until, until);
    if (reading->is_last)
        seat->process = NO_INDEX;
    if (reading->node.state == NODE_EXACT && span.end > grid->next_slice &&
        span.end - span.first <= SPREAD_MAX)
        g_queue_push_tail(&seat->readings, g_steal_pointer(&owned));
}

static void blend_readings(const struct grid *grid, struct graph *graph, struct seat *seat)
{
    for (struct reading *reading; (reading = g_queue_peek_head(&seat->readings));) {
        const struct span span = span_of(grid, reading);
        if (span.first > grid->next_slice)
            return;
        if (span.end > grid->next_slice)
            blend_add(graph, &graph->nodes[seat->index], &reading->node,
                      1 / (float)(span.end - span.first));
        if (span.end > grid->next_slice + 1)
            return;
        g_free(g_queue_pop_head(&seat->readings));
    }
}

static void turn_ranks_into_nodes(const struct grid *grid, struct graph *graph,
                                  const struct seat *seat)
{
    struct graph_node *node = &graph->nodes[seat->index];
    const guint first = graph->edges->len - node->edge_count;
    node->edge_count = 0;
    for (guint i = first; i < graph->edges->len; i++) {
        struct graph_edge edge = g_array_index(graph->edges, struct graph_edge, i);
        const struct seat *peer = seats_find(&grid->seats, seat->step, (int32_t)edge.to);
        if (!peer)
            continue;
        edge.to = peer->index;
        g_array_index(graph->edges, struct graph_edge, first + node->edge_count++) = edge;
    }
    g_array_set_size(graph->edges, first + node->edge_count);
}

static void fill_node(const struct grid *grid, struct graph *graph, struct seat *seat)
{
    struct graph_node *node = &graph->nodes[seat->index];
    *node = (struct graph_node){seat->rank, seat->host, .generation = seat->generation};
    blend_readings(grid, graph, seat);
    turn_ranks_into_nodes(grid, graph, seat);
    if (node_has_figures(node) || grid->next_slice < seat->first_slice ||
        (seat->process == NO_INDEX && grid->next_slice >= seat->told_until))
        return;
    const bool is_stopped =
        grid->next_slice >= seat->told_until && grid->next_slice < seat->stopped_until;
    node->state = is_stopped ? NODE_STOPPED : NODE_GAP;
}

static void visit_next(struct grid *grid)
{
    const int64_t start_ns = grid->origin_ns + grid->next_slice * grid->slice_ns;
    struct graph *graph = graph_create(start_ns, start_ns + grid->slice_ns, grid->seats.list->len);
    g_array_set_size(g_array_set_size(graph->calls, grid->call_count), 0); /* makes room */
    for (uint32_t i = 0; i < graph->node_count; i++)
        fill_node(grid, graph, grid->seats.list->pdata[i]);
    blend_finish(graph);
    grid->call_count = graph->calls->len;
    grid->visit(grid->context, graph);
    graph_unref(graph);
    grid->next_slice++;
}

/* The first slice from the next one on of which anything is known, or INT64_MAX. */
static int64_t next_known(const struct grid *grid)
{
    int64_t slice = INT64_MAX;
    for (guint i = 0; i < grid->seats.list->len && slice > grid->next_slice; i++) {
        struct seat *seat = grid->seats.list->pdata[i];
        if (seat->readings.head)
            slice = MIN(slice, span_of(grid, seat->readings.head->data).first);
        if (seat->stopped_until > MAX(grid->next_slice, seat->told_until))
            slice = MIN(slice, MAX(seat->told_until, seat->stopped_until - SPREAD_MAX));
    }
    return MAX(slice, grid->next_slice);
}

static void visit_until(struct grid *grid, int64_t end)
{
    for (int64_t slice; (slice = next_known(grid)) < end;) {
        grid->next_slice = slice;
        visit_next(grid);
    }
}

void grid_advance(struct grid *grid)
{
    int64_t all_until = grid->known_until;
    for (guint i = 0; i < grid->seats.list->len; i++) {
        const struct seat *seat = grid->seats.list->pdata[i];
        if (seat->process != NO_INDEX)
            all_until = MIN(all_until, MAX(seat->told_until, seat->stopped_until));
    }
    const int64_t patience = MAX(PATIENCE_SLICES, grid->patience_ns / grid->slice_ns);
    visit_until(grid, MAX(all_until, grid->known_until - patience));
}

void grid_visit_before(struct grid *grid, int64_t time_ns)
{
    visit_until(grid, (time_ns - grid->origin_ns) / grid->slice_ns);
}

void grid_flush(struct grid *grid)
{
    visit_until(grid, grid->known_until + 1);
}
