#include "lib/anomaly/detector.h"

#include <math.h>

#include "lib/anomaly/blame.h"
#include "lib/anomaly/events.h"
#include "lib/anomaly/groups.h"

#define SCORE_MAX 999

struct detector {
    struct scorer *scorer;
    struct anomaly_log *log;
    struct blame *blame;
    struct events *events;
    GQueue held;         /* the graphs still to be judged; NULL stands for none */
    GArray *last_places; /* uint32_t by row: the path that had most of its latest known slice */
    int64_t now_ns;
};

struct detector *detector_create(struct scorer *scorer, struct anomaly_log *log)
{
    struct detector *detector = g_new(struct detector, 1);
    *detector = (struct detector){scorer, log, blame_create(), events_create(log),
                                  .last_places = g_array_new(FALSE, FALSE, sizeof(uint32_t))};
    return detector;
}

void detector_destroy(struct detector *detector)
{
    while (detector->held.length)
        graph_unref(g_queue_pop_head(&detector->held));
    detector->scorer->destroy(detector->scorer);
    blame_destroy(detector->blame);
    events_destroy(detector->events);
    g_array_unref(detector->last_places);
    g_free(detector);
}

void detector_set_time(struct detector *detector, int64_t now_ns)
{
    detector->now_ns = now_ns;
}

static void add_rows(struct detector *detector, const struct graph *graph)
{
    for (uint32_t i = detector->log->rows->len; i < graph->node_count; i++)
        g_array_append_val(detector->log->rows,
                           ((struct anomaly_row){graph->nodes[i].rank, graph->nodes[i].host}));
    while (detector->last_places->len < graph->node_count)
        g_array_append_val(detector->last_places, (uint32_t){NO_INDEX});
}

static uint32_t longest_path(const struct graph_node *node)
{
    const struct graph_call *longest = NULL;
    for (const struct graph_call *call = node->calls; call < node->calls + node->call_count; call++)
        longest = !longest || call->seconds > longest->seconds ? call : longest;
    return longest ? longest->path->id : NO_INDEX;
}

/* When most ranks of a group are suspect and one is abnormal, they all have the same trouble: a
 * slow host, or a slow job. */
static void lift_groups(const struct graph *graph, struct score_cell *cells, bool by_host)
{
    const uint32_t count = graph->node_count;
    g_autofree struct grouped *scores = g_new(struct grouped, count);
    g_autofree struct grouped *abnormal = g_new(struct grouped, count);
    for (uint32_t i = 0; i < count; i++) {
        const uintptr_t group = by_host ? (uintptr_t)graph->nodes[i].host : 0;
        scores[i] = (struct grouped){group, .value = cells[i].score};
        abnormal[i] = (struct grouped){
            group, .value = cells[i].score >= SCORE_ABNORMAL ? cells[i].score : NAN};
    }
    groups_measure(scores, count);
    groups_measure(abnormal, count);
    for (uint32_t i = 0; i < count; i++) {
        if (!abnormal[i].count || scores[i].median < SCORE_NOTABLE ||
            !(cells[i].score >= SCORE_NOTABLE / 2))
            continue;
        cells[i].score = MAX(cells[i].score, SCORE_ABNORMAL);
    }
}

static bool fill_cells(const struct graph *graph, struct finding *findings,
                       struct score_cell *cells)
{
    bool has_abnormal = false;
    for (uint32_t i = 0; i < graph->node_count; i++) {
        struct finding *finding = &findings[i];
        cell_describe(&cells[i], &finding->own, finding->cause);
        cells[i].score = isnan(finding->own.score) ? NAN : MIN(finding->own.score, SCORE_MAX);
        cells[i].raw_score = fmaxf(finding->own.score, finding->waiting.score);
        cells[i].is_lasting = finding->is_lasting;
        cells[i].site = graph->nodes[i].hot_site ? graph->nodes[i].hot_site->id : NO_INDEX;
        has_abnormal |= cells[i].score >= SCORE_ABNORMAL;
    }
    return has_abnormal;
}

static void finish_cells(struct detector *detector, const struct graph *graph,
                         struct score_cell *cells)
{
    struct anomaly_log *log = detector->log;
    const uint64_t judged_before = log->judged_cells;
    for (uint32_t i = 0; i < graph->node_count; i++) {
        uint32_t *place = &g_array_index(detector->last_places, uint32_t, i);
        if (node_has_figures(&graph->nodes[i]))
            *place = longest_path(&graph->nodes[i]);
        if (cells[i].paths[0].path == NO_INDEX)
            cells[i].paths[0] = (struct path_share){*place, cells[i].lost_s};
        log->cells += graph->nodes[i].state != NODE_ABSENT;
        log->judged_cells += !isnan(cells[i].score);
    }
    log->judged_slices += log->judged_cells > judged_before;
}

static void conclude(struct detector *detector, const struct graph *graph, struct finding *findings)
{
    struct anomaly_log *log = detector->log;
    add_rows(detector, graph);
    g_autofree struct score_cell *cells = g_new(struct score_cell, log->rows->len);
    for (guint i = 0; i < log->rows->len; i++)
        cells[i] = score_cell_blank();
    if (fill_cells(graph, findings, cells)) {
        lift_groups(graph, cells, true);
        lift_groups(graph, cells, false);
    }
    blame_move(detector->blame, graph, findings, cells);
    finish_cells(detector, graph, cells);
    scores_append(log, graph->start_ns, graph->end_ns, cells);
    events_take(detector->events, graph->start_ns, graph->end_ns, detector->now_ns, cells);
}

static void step(struct detector *detector, const struct graph *graph)
{
    g_queue_push_tail(&detector->held, graph ? (void *)graph_ref(graph) : NULL);
    const struct graph *judged =
        detector->held.length > detector->scorer->delay ? g_queue_pop_head(&detector->held) : NULL;
    const uint32_t count = judged ? judged->node_count : 0;
    g_autofree struct finding *findings = g_new(struct finding, count);
    for (uint32_t i = 0; i < count; i++)
        findings[i] = finding_blank();
    detector->scorer->take(detector->scorer, graph, judged, findings);
    if (judged)
        conclude(detector, judged, findings);
    graph_unref(judged);
}

void detector_take(void *context, const struct graph *graph)
{
    struct detector *detector = context;
    detector->now_ns = MAX(detector->now_ns, graph->end_ns);
    step(detector, graph);
}

void detector_finish(struct detector *detector)
{
    for (unsigned i = 0; i < detector->scorer->delay; i++)
        step(detector, NULL);
    events_close(detector->events);
}
