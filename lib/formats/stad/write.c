/* One walk over the graphs writes them, and scores them unless the job has scores. */
#include "lib/formats/stad.h"

#include <errno.h>
#include <sys/stat.h>

#include "lib/anomaly/detector.h"
#include "lib/anomaly/grid.h"
#include "lib/anomaly/walk.h"
#include "lib/formats/sink.h"
#include "lib/formats/stad/parts.h"

#define CELLS_MAX 100000000 /* `node_feature.csv` takes 64 bytes or more for each */

enum {
    GRAPH,
    EDGES,
    BACKTRACES,
    FEATURES,
    SCORES,
    INDICES,
    FILE_COUNT
};

struct writer {
    FILE *files[FILE_COUNT];
    struct stad_shape shape;
    int64_t from_ns;       /* earlier graphs are left out */
    GPtrArray *backtraces; /* NULL for a trace, whose events are read in a second pass */
    bool is_too_large;
    struct stad_features *features;
    struct detector *detector; /* with the next two, only when it scores anew */
    struct anomaly_log *log;
    GArray *columns; /* taken from the log before that can merge them */
};

static struct stad_files files_of(const struct writer *writer)
{
    return (struct stad_files){writer->files[GRAPH], writer->files[EDGES],
                               writer->files[BACKTRACES]};
}

static bool writer_open(struct writer *writer, const char *dir, struct error *err)
{
    static const char *const names[FILE_COUNT] = {STAD_GRAPH,    STAD_EDGES,  STAD_BACKTRACES,
                                                  STAD_FEATURES, STAD_SCORES, STAD_INDICES};
    if (mkdir(dir, 0777) != 0)
        return error_set(err, ERROR_FAILED, "%s", g_strerror(errno));
    for (size_t i = 0; i < FILE_COUNT; i++) {
        g_autofree char *path = g_build_filename(dir, names[i], NULL);
        if (!(writer->files[i] = sink_open(path, err)))
            return false;
    }
    const struct stad_files files = files_of(writer);
    stad_put_headings(&files);
    return (writer->features = stad_features_create(dir, err));
}

static bool writer_close(struct writer *writer, bool is_fine, struct error *err)
{
    struct error later;
    for (size_t i = 0; i < FILE_COUNT && writer->files[i]; i++)
        is_fine &= sink_close(writer->files[i], is_fine ? err : &later);
    g_clear_pointer(&writer->features, stad_features_destroy);
    g_clear_pointer(&writer->detector, detector_destroy);
    g_clear_pointer(&writer->columns, g_array_unref);
    g_clear_pointer(&writer->backtraces, g_ptr_array_unref);
    anomaly_log_unref(writer->log);
    return is_fine;
}

static void begin_scoring(struct writer *writer)
{
    writer->log = anomaly_log_create(writer->shape.slice_ns, SCORE_ABNORMAL);
    writer->detector = detector_create(comparer_create(), writer->log);
    writer->columns = g_array_new(FALSE, FALSE, sizeof(struct score_column));
}

static void take_columns(struct writer *writer)
{
    gsize count;
    g_autofree struct score_column *columns = g_array_steal(writer->log->columns, &count);
    g_array_append_vals(writer->columns, columns, (guint)count);
}

/* Of several nodes with one rank, as after a fork, the first. One with no rank stands for rank 0
 * only in a job that has none. */
static void place_nodes(struct stad_slice *slice, bool has_ranks)
{
    for (uint32_t i = slice->graph->node_count; i-- > 0;) {
        const struct graph_node *node = &slice->graph->nodes[i];
        if (node_has_figures(node) && (node->rank != NO_RANK || !has_ranks))
            slice->nodes[has_ranks ? node->rank : 0] = node;
    }
}

static void take_graph(void *context, const struct graph *graph)
{
    struct writer *writer = context;
    struct stad_shape *shape = &writer->shape;
    int64_t highest = NO_RANK;
    if (graph->start_ns + shape->slice_ns / 2 < writer->from_ns)
        return;
    for (uint32_t i = 0; i < graph->node_count; i++)
        highest = MAX(highest, graph->nodes[i].rank);
    shape->origin_ns = shape->slices ? shape->origin_ns : graph->start_ns;
    shape->slices = 1 + (uint64_t)((graph->start_ns - shape->origin_ns) / shape->slice_ns);
    shape->ranks = (uint32_t)MAX(MAX(highest + 1, 1), shape->ranks);
    writer->is_too_large |= shape->slices > CELLS_MAX / shape->ranks;
    if (writer->is_too_large)
        return;
    g_autofree const struct graph_node **nodes = g_new0(const struct graph_node *, shape->ranks);
    struct stad_slice slice = {shape->slices - 1,
                               (double)(graph->start_ns - shape->origin_ns) / 1e3, graph, nodes,
                               shape->ranks};
    place_nodes(&slice, highest != NO_RANK);
    if (writer->backtraces) {
        const struct stad_files files = files_of(writer);
        stad_put_nodes(&files, &slice, writer->backtraces);
        stad_put_edges(files.edges, &slice);
    }
    stad_features_add(writer->features, &slice);
    if (writer->detector) {
        detector_take(writer->detector, graph);
        take_columns(writer);
    }
}

static bool conclude(struct writer *writer, const struct job *job, struct error *err)
{
    if (writer->detector) {
        detector_finish(writer->detector);
        g_array_prepend_vals(writer->log->columns, writer->columns->data, writer->columns->len);
    }
    if (writer->is_too_large)
        return error_set(err, ERROR_INVALID, "its ranks times its slices are more than %d",
                         CELLS_MAX);
    if (!writer->shape.slices)
        return error_set(err, ERROR_INVALID, "no rank has reported a slice");
    stad_put_scores(writer->files[SCORES], writer->files[INDICES], &writer->shape,
                    writer->log ? writer->log : job->anomalies, &job->lists);
    return stad_features_write(writer->features, &writer->shape, writer->files[FEATURES], err);
}

bool stad_write_job(const struct job *job, const char *path, struct error *err)
{
    if (job->lacks & LACKS_HISTORY)
        return error_set(err, ERROR_INVALID,
                         "this profile has only totals; name a job or an OTF2 archive");
    struct writer writer = {.shape.slice_ns = history_slice_ns(job),
                            .from_ns = history_merged_until_ns(job),
                            .backtraces = stad_backtraces(job)};
    if (!writer_open(&writer, path, err))
        return writer_close(&writer, false, err);
    if (!job->anomalies || job->anomalies->slice_ns != writer.shape.slice_ns)
        begin_scoring(&writer);
    walk_history(job, writer.shape.slice_ns, take_graph, &writer);
    return writer_close(&writer, conclude(&writer, job, err), err);
}

static int64_t scores_merged_until_ns(const struct anomaly_log *log)
{
    for (guint i = log ? log->columns->len : 0; i-- > 0;) {
        const struct score_column *column = score_column_at(log, i);
        if (column->end_ns - column->start_ns >= log->slice_ns / 2 * 3)
            return column->end_ns;
    }
    return 0;
}

void stad_warn_of_job(const struct job *job, GPtrArray *warnings)
{
    const int64_t from_ns = history_merged_until_ns(job);
    const int64_t scored_from_ns = scores_merged_until_ns(job->anomalies);
    g_ptr_array_add(warnings,
                    g_strdup("graph and backtrace have an entry for each call path, where "
                             "STAD's have one for each call with its peer and tag; "
                             "--trace gives that, if the job has a trace"));
    if (from_ns > job->start_ns)
        g_ptr_array_add(
            warnings, g_strdup_printf("the job has merged the slices of its first %.1f s, so they "
                                      "are left out, and slice 0 follows them",
                                      (double)(from_ns - job->start_ns) / 1e9));
    if (scored_from_ns > MAX(from_ns, job->start_ns))
        g_ptr_array_add(warnings,
                        g_strdup_printf("the job has merged scores of its first %.1f s, and those "
                                        "are NaN",
                                        (double)(scored_from_ns - job->start_ns) / 1e9));
}

bool stad_write_trace(struct trace *trace, const char *path, struct progress *progress,
                      struct error *err)
{
    struct writer writer = {.shape.slice_ns = SLICE_DEFAULT_NS};
    if (!writer_open(&writer, path, err))
        return writer_close(&writer, false, err);
    begin_scoring(&writer);
    struct job *job = walk_trace(trace, SLICE_DEFAULT_NS, take_graph, &writer, progress, err);
    const struct stad_files files = files_of(&writer);
    const bool is_read = job && conclude(&writer, job, err) &&
                         stad_put_events(&files, &writer.shape, trace, progress, err);
    const bool is_written = writer_close(&writer, is_read, err);
    job_destroy(job);
    return is_written;
}
