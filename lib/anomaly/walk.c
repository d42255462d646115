#include "lib/anomaly/walk.h"

#include "lib/anomaly/grid.h"
#include "lib/model/history.h"
#include "lib/trace/profile.h"

#define SINGLES_MAX 4 /* in a row, among slices that the history has merged */

struct trace_walk {
    int64_t slice_ns;
    graph_visitor *visit;
    void *context;
    struct reader *reader;
    struct grid *grid;
};

static void take_slice(void *context, const struct process_slice *slice)
{
    struct trace_walk *walk = context;
    if (!walk->grid)
        walk->grid = grid_create(slice->origin_ns, walk->slice_ns, walk->visit, walk->context);
    struct reading *reading =
        reader_read(walk->reader, slice->process, slice->index, slice->start_ns,
                    slice->process->latest_ns, slice->changes, slice->timings);
    reading->is_last = slice->is_last;
    reading->has_events = reading->node.has_leads = true;
    grid_add(walk->grid, reading);
}

static void end_round(void *context)
{
    struct trace_walk *walk = context;
    if (walk->grid)
        grid_advance(walk->grid);
}

struct job *walk_trace(struct trace *trace, int64_t slice_ns, graph_visitor *visit, void *context,
                       struct progress *progress, struct error *err)
{
    struct trace_walk walk = {slice_ns, visit, context, .reader = reader_create()};
    const struct slice_taker taker = {slice_ns, take_slice, end_round, &walk};
    struct job *job = trace_profile_in_step(trace, &taker, progress, err);
    if (job && walk.grid)
        grid_flush(walk.grid);
    g_clear_pointer(&walk.grid, grid_destroy);
    reader_destroy(walk.reader);
    return job;
}

int64_t history_slice_ns(const struct job *job)
{
    g_autoptr(GPtrArray) measured = job_measured(job);
    int64_t slice_ns = 0;
    for (guint i = 0; i < measured->len; i++)
        slice_ns = MAX(slice_ns, ((const struct process *)measured->pdata[i])->slice_ns);
    return slice_ns > 0 ? slice_ns : SLICE_DEFAULT_NS;
}

static const struct slice *slice_at(const struct process *process, guint index)
{
    return index < process->slices->len ? &g_array_index(process->slices, struct slice, index)
                                        : NULL;
}

/* Where the history has merged any, a long slice is no sign of missed reports. */
static bool is_merged(const struct process *process, const struct slice *slice)
{
    return process->slices->len < process->sequence &&
           slice->end_ns - slice->start_ns > process->slice_ns / 2 * 3;
}

/* The oldest are merged first, so a long one after many that are not is a stop or a lost report. */
static int64_t merged_until_ns(const struct process *process)
{
    int64_t until_ns = 0;
    for (guint at = 0, single = 0; at < process->slices->len && single < SINGLES_MAX; at++) {
        const bool is_single = !is_merged(process, slice_at(process, at));
        single = is_single ? single + 1 : 0;
        until_ns = is_single ? until_ns : slice_at(process, at)->end_ns;
    }
    return until_ns;
}

int64_t history_merged_until_ns(const struct job *job)
{
    g_autoptr(GPtrArray) measured = job_measured(job);
    int64_t until_ns = 0;
    for (guint i = 0; i < measured->len; i++)
        until_ns = MAX(until_ns, merged_until_ns(measured->pdata[i]));
    return until_ns;
}

/* At or before the job's start, and in step with the reports. */
static int64_t origin_of(const struct job *job, const GPtrArray *measured, int64_t slice_ns)
{
    const struct process *process = measured->pdata[0];
    const struct slice *middle = slice_at(process, process->slices->len / 2);
    const int64_t edge_ns = middle ? MAX(middle->start_ns, job->start_ns) : job->start_ns;
    return edge_ns - (edge_ns - job->start_ns + slice_ns - 1) / slice_ns * slice_ns;
}

struct history_walk {
    const GPtrArray *measured;
    guint *places; /* the next slice of each */
    struct reader *reader;
    struct grid *grid;
    GArray *changes;
};

/* Adds the slices that begin before `end_ns`, and returns the start of the earliest that is left.
 */
static int64_t add_slices(struct history_walk *walk, int64_t end_ns)
{
    int64_t next_ns = INT64_MAX;
    for (guint i = 0; i < walk->measured->len; i++) {
        const struct process *process = walk->measured->pdata[i];
        const struct slice *slice;
        for (; (slice = slice_at(process, walk->places[i])) && slice->start_ns < end_ns;
             walk->places[i]++) {
            if (is_merged(process, slice))
                continue;
            g_array_set_size(walk->changes, 0);
            changes_unpack(slice->changes, walk->changes);
            grid_add(walk->grid, reader_read(walk->reader, process, i, slice->start_ns,
                                             slice->end_ns, walk->changes, NULL));
        }
        next_ns = slice ? MIN(next_ns, slice->start_ns) : next_ns;
    }
    return next_ns;
}

void walk_history(const struct job *job, int64_t slice_ns, graph_visitor *visit, void *context)
{
    g_autoptr(GPtrArray) measured = job_measured(job);
    if (measured->len == 0)
        return;
    g_autoptr(GArray) changes = changes_create();
    g_autofree guint *places = g_new0(guint, measured->len);
    struct history_walk walk = {
        measured, places, reader_create(),
        grid_create(origin_of(job, measured, slice_ns), slice_ns, visit, context), changes};
    for (int64_t next_ns = add_slices(&walk, 0); next_ns != INT64_MAX;) {
        grid_visit_before(walk.grid, next_ns);
        next_ns = add_slices(&walk, next_ns + slice_ns);
    }
    grid_flush(walk.grid);
    grid_destroy(walk.grid);
    reader_destroy(walk.reader);
}
