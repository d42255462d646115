#include "lib/anomaly/graph.h"

#include "lib/model/polls.h"

static bool has_any(const char *name, const char *const *words)
{
    while (*words && !strcasestr(name, *words))
        words++;
    return *words != NULL;
}

#define HAS_ANY(name, ...) has_any(name, (const char *const[]){__VA_ARGS__, NULL})

static enum call_role mpi_role(const char *name)
{
    if (HAS_ANY(name, "_File_"))
        return ROLE_IO;
    if (poll_kind_of(name) != POLL_NONE)
        return ROLE_POLL;
    bool is_peer = HAS_ANY(name, "send", "recv", "probe", "_Wait", "_Start", "_Put", "_Get",
                           "_Rput", "_Rget", "accumulate", "neighbor");
    return is_peer ? ROLE_PEER : ROLE_COLLECTIVE;
}

static bool is_file_call(const char *name)
{
    static const char pattern[] =
        "^(H5[DF]|nc_|[fp]?(read|write|open|close|flush|(data)?sync)v?(64)?$)";
    return g_regex_match_simple(pattern, name, 0, 0);
}

enum call_role call_role_of(const struct region *region)
{
    if (region->kind == WIRE_MPI)
        return mpi_role(region->name);
    if (region->kind == WIRE_OPENMP && HAS_ANY(region->name, "barrier", "wait", "idle"))
        return ROLE_IDLE;
    return region->kind == WIRE_LIBRARY && is_file_call(region->name) ? ROLE_IO : ROLE_WORK;
}

struct graph *graph_create(int64_t start_ns, int64_t end_ns, uint32_t node_count)
{
    struct graph *graph = g_rc_box_new(struct graph);
    *graph = (struct graph){
        .start_ns = start_ns,
        .end_ns = end_ns,
        .node_count = node_count,
        .nodes = g_new0(struct graph_node, node_count),
        .calls = g_array_sized_new(FALSE, FALSE, sizeof(struct graph_call), 8 * node_count + 1),
        .edges = g_array_sized_new(FALSE, FALSE, sizeof(struct graph_edge), 4 * node_count + 1),
    };
    return graph;
}

const struct graph *graph_ref(const struct graph *graph)
{
    return g_rc_box_acquire((void *)graph);
}

static void clear_graph(void *data)
{
    struct graph *graph = data;
    g_free(graph->nodes);
    g_array_unref(graph->calls);
    g_array_unref(graph->edges);
}

void graph_unref(const struct graph *graph)
{
    if (graph)
        g_rc_box_release_full((void *)graph, clear_graph);
}
