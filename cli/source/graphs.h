/* The graphs of a SOURCE, and what a scorer finds in them. */
#ifndef PERFD_CLI_SOURCE_GRAPHS_H
#define PERFD_CLI_SOURCE_GRAPHS_H

#include "cli/source/source.h"
#include "lib/anomaly/scorer.h"

struct graph_choice {
    int64_t slice_ns;  /* 0 for that of the job's reports, or 100 ms; it is filled in */
    bool from_trace;   /* a job's trace, and not its history; another tool's file always is one */
    bool is_too_short; /* set on failure: the job's reports are longer than that */
};

/* Visits the graphs in order, and returns the job that has their definitions: the caller's to
 * destroy, after any graph that it has kept. A running job is taken as of now. */
struct job *source_graphs(struct source *source, struct graph_choice *choice, graph_visitor *visit,
                          void *context, struct error *err);

/* The job, with `anomalies` from this scorer, which it takes. */
struct job *source_scored(struct source *source, struct graph_choice *choice, struct scorer *scorer,
                          double threshold, struct error *err);

#endif
