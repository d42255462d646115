#include "cli/source/graphs.h"

#include "cli/base/progress.h"
#include "lib/anomaly/detector.h"
#include "lib/anomaly/grid.h"
#include "lib/anomaly/walk.h"
#include "lib/base/units.h"

#define SLICE_MIN_NS 1000000
#define SLICE_MAX_NS INT64_C(3600000000000)

static struct job *graphs_of_trace(struct source *source, struct graph_choice *choice,
                                   graph_visitor *visit, void *context, struct error *err)
{
    struct trace *trace = source_trace(source, err);
    if (!trace)
        return NULL;
    choice->slice_ns = choice->slice_ns ? choice->slice_ns : SLICE_DEFAULT_NS;
    struct progress *progress = progress_begin("reading the trace");
    struct job *job = walk_trace(trace, choice->slice_ns, visit, context, progress, err);
    progress_end(progress);
    trace_close(trace);
    return job;
}

static bool history_serves(const struct job *job, struct graph_choice *choice, struct error *err)
{
    const int64_t reported_ns = history_slice_ns(job);
    choice->slice_ns = choice->slice_ns ? choice->slice_ns : reported_ns;
    if (job->lacks & LACKS_HISTORY)
        return error_set(err, ERROR_INVALID,
                         "this profile has only totals, and anomalies need a "
                         "course of time: name a job or an OTF2 archive");
    choice->is_too_short = choice->slice_ns < reported_ns;
    return !choice->is_too_short ||
           error_set(err, ERROR_INVALID,
                     "the job reported every %s, so no slice can be shorter; "
                     "see perfctl run --slice, or add --trace if it has a trace",
                     format_seconds((double)reported_ns / 1e9).text);
}

struct job *source_graphs(struct source *source, struct graph_choice *choice, graph_visitor *visit,
                          void *context, struct error *err)
{
    if (choice->slice_ns && (choice->slice_ns < SLICE_MIN_NS || choice->slice_ns > SLICE_MAX_NS)) {
        error_set(err, ERROR_INVALID, "a slice must be from 1ms to 1h long");
        return NULL;
    }
    if (choice->from_trace || source_is_foreign(source))
        return graphs_of_trace(source, choice, visit, context, err);
    struct job *job = source_job(source, err);
    if (!job || !history_serves(job, choice, err)) {
        job_destroy(job);
        return NULL;
    }
    walk_history(job, choice->slice_ns, visit, context);
    return job;
}

struct replay {
    struct anomaly_log *log;
    struct detector *detector;
};

static void score(void *context, const struct graph *graph)
{
    const struct replay *replay = context;
    replay->log->slice_ns = graph->end_ns - graph->start_ns;
    detector_take(replay->detector, graph);
}

struct job *source_scored(struct source *source, struct graph_choice *choice, struct scorer *scorer,
                          double threshold, struct error *err)
{
    struct anomaly_log *log = anomaly_log_create(0, threshold);
    struct replay replay = {log, detector_create(scorer, log)};
    struct job *job = source_graphs(source, choice, score, &replay, err);
    if (job) {
        log->slice_ns = choice->slice_ns;
        detector_finish(replay.detector);
        anomaly_log_unref(job->anomalies);
        job->anomalies = anomaly_log_ref(log);
    }
    detector_destroy(replay.detector);
    anomaly_log_unref(log);
    return job;
}
