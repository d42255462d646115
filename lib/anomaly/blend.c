#include "lib/anomaly/blend.h"

static void add_call(struct graph *graph, struct graph_node *node, guint *at,
                     struct graph_call call)
{
    GArray *calls = graph->calls;
    while (*at < calls->len &&
           g_array_index(calls, struct graph_call, *at).path->id < call.path->id)
        ++*at;
    struct graph_call *sum = &g_array_index(calls, struct graph_call, *at);
    if (*at == calls->len || sum->path != call.path) {
        g_array_insert_val(calls, *at, call);
        node->call_count++;
        return;
    }
    call.seconds += sum->seconds;
    call.calls += sum->calls;
    call.bytes += sum->bytes;
    for (int kind = 0; kind < LEAD_KINDS; kind++) {
        call.leads[kind].seconds += sum->leads[kind].seconds;
        call.leads[kind].count += sum->leads[kind].count;
    }
    *sum = call;
}

static void add_calls(struct graph *graph, struct graph_node *node, const struct graph_node *part,
                      float share)
{
    if (node->call_count == 0 && share == 1) {
        g_array_append_vals(graph->calls, part->calls, node->call_count = part->call_count);
        return;
    }
    guint at = graph->calls->len - node->call_count;
    for (guint i = at; i < graph->calls->len; i++) {
        struct graph_call *call = &g_array_index(graph->calls, struct graph_call, i);
        call->open_calls = call->open_s = 0;
    }
    for (uint32_t i = 0; i < part->call_count; i++) {
        struct graph_call call = part->calls[i];
        call.seconds *= share;
        call.calls *= share;
        call.bytes *= share;
        for (int kind = 0; kind < LEAD_KINDS; kind++) {
            call.leads[kind].seconds *= share;
            call.leads[kind].count *= share;
        }
        add_call(graph, node, &at, call);
    }
}

/* They are unless several threads have sent. */
static bool has_rising_edges(const struct graph_node *part)
{
    for (uint32_t i = 1; i < part->edge_count; i++)
        if (part->edges[i].to <= part->edges[i - 1].to)
            return false;
    return true;
}

static void add_edges(struct graph *graph, struct graph_node *node, const struct graph_node *part,
                      float share)
{
    if (node->edge_count == 0 && share == 1 && has_rising_edges(part)) {
        g_array_append_vals(graph->edges, part->edges, node->edge_count = part->edge_count);
        return;
    }
    const guint first = graph->edges->len - node->edge_count;
    guint at = first;
    for (uint32_t i = 0; i < part->edge_count; i++) {
        const struct graph_edge *edge = &part->edges[i];
        if (i && edge->to < edge[-1].to) /* another thread's */
            at = first;
        while (at < graph->edges->len &&
               g_array_index(graph->edges, struct graph_edge, at).to < edge->to)
            at++;
        if (at == graph->edges->len ||
            g_array_index(graph->edges, struct graph_edge, at).to != edge->to) {
            g_array_insert_val(graph->edges, at, ((struct graph_edge){.to = edge->to}));
            node->edge_count++;
        }
        g_array_index(graph->edges, struct graph_edge, at).messages += share * edge->messages;
        g_array_index(graph->edges, struct graph_edge, at).bytes += share * edge->bytes;
    }
}

void blend_add(struct graph *graph, struct graph_node *node, const struct graph_node *part,
               float share)
{
    node->state = share < 1 || node->state == NODE_SPREAD ? NODE_SPREAD : NODE_EXACT;
    node->covered_s += share * part->covered_s;
    node->has_open_calls = part->has_open_calls;
    node->has_leads = part->has_leads;
    node->hot_site = node->hot_site ? node->hot_site : part->hot_site;
    node->usage.cpu_s += share * part->usage.cpu_s;
    node->usage.run_queue_s += share * part->usage.run_queue_s;
    node->usage.io_bytes += share * part->usage.io_bytes;
    node->usage.sleeps += share * part->usage.sleeps;
    add_calls(graph, node, part, share);
    add_edges(graph, node, part, share);
}

void blend_finish(struct graph *graph)
{
    guint calls = 0, edges = 0;
    for (uint32_t i = 0; i < graph->node_count; i++) {
        struct graph_node *node = &graph->nodes[i];
        node->calls = &g_array_index(graph->calls, struct graph_call, calls);
        node->edges = &g_array_index(graph->edges, struct graph_edge, edges);
        calls += node->call_count;
        edges += node->edge_count;
    }
}
