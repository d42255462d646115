#include "lib/anomaly/learned/window.h"

#include <math.h>

#define EDGES_MAX 16 /* of a node in a slice */

struct place {
    bool is_looked_up;
    int index; /* among the model's paths, or -1 */
    enum call_role role;
};

struct window {
    const struct model *model;
    bool is_bare;
    GArray *places; /* by the id of a path */
    uint32_t ids[MODEL_PATHS_MAX];
    struct block blocks[WINDOW_BLOCKS]; /* the oldest first */
    uint64_t graphs;
    uint32_t ranks;
    double work_s, known_s;
};

struct window *window_create(const struct model *model)
{
    struct window *window = g_new(struct window, 1);
    *window = (struct window){model, model_is_bare(model),
                              .places = g_array_new(FALSE, TRUE, sizeof(struct place))};
    for (size_t i = 0; i < MODEL_PATHS_MAX; i++)
        window->ids[i] = NO_INDEX;
    for (size_t i = 0; i < WINDOW_BLOCKS; i++)
        window->blocks[i] = (struct block){g_array_new(FALSE, TRUE, sizeof(struct doings)),
                                           g_array_new(FALSE, FALSE, sizeof(struct link))};
    return window;
}

void window_destroy(struct window *window)
{
    for (size_t i = 0; i < WINDOW_BLOCKS; i++) {
        g_array_unref(window->blocks[i].doings);
        g_array_unref(window->blocks[i].links);
    }
    g_array_unref(window->places);
    g_free(window);
}

static struct place place_of(struct window *window, const struct path *path)
{
    if (path->id >= window->places->len)
        g_array_set_size(window->places, path->id + 1);
    struct place *place = &g_array_index(window->places, struct place, path->id);
    if (place->is_looked_up)
        return *place;
    g_autofree char *name = model_path_name(path);
    *place = (struct place){true, -1, call_role_of(path->region)};
    for (unsigned i = 0; i < window->model->path_count; i++)
        place->index = strcmp(name, window->model->paths[i]) == 0 ? (int)i : place->index;
    if (place->index >= 0)
        window->ids[place->index] = MIN(window->ids[place->index], path->id);
    return *place;
}

/* Polls grow with waiting, so they are no part of the mix. Calls between ranks grow with the number
 * of neighbours, and count only where there is little else. */
static void take_call(struct window *window, struct doings *doings, const struct graph_call *call)
{
    const struct place place = place_of(window, call->path);
    const int parent = call->path->parent ? place_of(window, call->path->parent).index : -1;
    const bool counts = place.role != ROLE_POLL && (place.role != ROLE_PEER || window->is_bare);
    const float calls = counts ? call->calls : 0;
    doings->calls += calls;
    doings->waited_s += role_waits(place.role) ? call->seconds : 0;
    if (parent >= 0) {
        doings->paths[parent].inner_calls += calls;
        doings->paths[parent].polls += place.role == ROLE_POLL ? call->calls : 0;
    }
    if (place.index >= 0) {
        doings->paths[place.index].seconds += call->seconds;
        doings->paths[place.index].calls += calls;
    }
    if (place.role == ROLE_WORK || place.role == ROLE_IO) {
        window->work_s += call->seconds;
        window->known_s += place.index >= 0 ? call->seconds : 0;
    }
}

static void take_node(struct window *window, uint32_t index, const struct graph_node *node)
{
    struct block *block = &window->blocks[WINDOW_BLOCKS - 1];
    struct doings *doings = &g_array_index(block->doings, struct doings, index);
    doings->rank = node->rank;
    doings->slices++;
    doings->covered_s += node->covered_s;
    doings->degree = MAX(doings->degree, (float)node->edge_count);
    for (uint32_t i = 0; i < node->call_count; i++)
        take_call(window, doings, &node->calls[i]);
    for (uint32_t i = 0; i < node->edge_count; i++) {
        const struct graph_edge *edge = &node->edges[i];
        doings->messages += edge->messages;
        doings->bytes += edge->bytes;
        if (i < EDGES_MAX)
            g_array_append_val(block->links, ((struct link){index, edge->to, edge->messages}));
    }
}

static void begin_block(struct window *window)
{
    const struct block oldest = window->blocks[0];
    memmove(window->blocks, window->blocks + 1, (WINDOW_BLOCKS - 1) * sizeof oldest);
    window->blocks[WINDOW_BLOCKS - 1] = oldest;
    g_array_set_size(oldest.doings, 0);
    g_array_set_size(oldest.links, 0);
}

bool window_take(struct window *window, const struct graph *graph)
{
    if (window->graphs % window->model->block_slices == 0)
        begin_block(window);
    for (size_t i = 0; i < WINDOW_BLOCKS; i++)
        g_array_set_size(window->blocks[i].doings, graph->node_count);
    uint32_t ranks = 0;
    for (uint32_t i = 0; i < graph->node_count; i++) {
        if (node_has_figures(&graph->nodes[i]))
            take_node(window, i, &graph->nodes[i]);
        ranks += node_has_figures(&graph->nodes[i]);
    }
    window->ranks = MAX(window->ranks, ranks);
    return ++window->graphs % window->model->block_slices == 0;
}

struct frame *window_frame(const struct window *window)
{
    return frame_create(&(struct stretch){window->model, window->blocks, window->ranks});
}

uint32_t window_path_id(const struct window *window, unsigned index)
{
    return window->ids[index];
}

float window_judged_s(struct window *window, const struct graph_node *node)
{
    float seconds = 0;
    for (uint32_t i = 0; i < node->call_count; i++) {
        const int index = place_of(window, node->calls[i].path).index;
        seconds += index >= 0 && window->model->shares[index] > 0 ? node->calls[i].seconds : 0;
    }
    return seconds;
}

struct overlap window_overlap(const struct window *window)
{
    const struct model *model = window->model;
    struct overlap overlap = {.known = window->work_s > 0 ? window->known_s / window->work_s : NAN};
    double timed = 1e-9;
    for (unsigned i = 0; i < model->path_count; i++) {
        timed += model->shares[i];
        if (window->ids[i] != NO_INDEX)
            overlap.seen += model->shares[i];
        else if (!overlap.lacked && model->shares[i] > 0)
            overlap.lacked = model->paths[i];
    }
    overlap.seen /= timed;
    return overlap;
}
