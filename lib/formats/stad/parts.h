/* What writes each of STAD's files. Slices count from the first graph. */
#ifndef PERFD_FORMATS_STAD_PARTS_H
#define PERFD_FORMATS_STAD_PARTS_H

#include <stdio.h>

#include "lib/anomaly/graph.h"
#include "lib/base/error.h"
#include "lib/base/progress.h"
#include "lib/model/job.h"
#include "lib/trace/trace.h"

struct stad_shape {
    int64_t origin_ns, slice_ns;
    uint64_t slices;
    uint32_t ranks;
};

/* One graph, with a node or NULL for each rank. */
struct stad_slice {
    uint64_t id;
    double start_us;
    const struct graph *graph;
    const struct graph_node **nodes;
    uint32_t ranks;
};

struct stad_files {
    FILE *graph, *edges, *backtraces;
};

/* The columns of `graph` after the name. The hardware counters that follow are 0. */
enum stad_value {
    STAD_TS,
    STAD_DUR,
    STAD_DATA_TYPE,
    STAD_DEST,
    STAD_TAG,
    STAD_COUNT,
    STAD_SEND_COUNT,
    STAD_RECV_COUNT,
    STAD_COMM,
    STAD_REQUEST,
    STAD_OP,
    STAD_ROOT,
    STAD_VALUES
};
#define STAD_COUNTERS 4

struct stad_entry {
    const char *name, *backtrace;
    double values[STAD_VALUES];
};

void stad_put_headings(const struct stad_files *files);
void stad_put_entries(const struct stad_files *files, uint64_t slice, uint32_t rank,
                      const GArray *entries);

/* The next frame outwards: FILE:LINE, or else its name. */
void stad_add_frame(GString *backtrace, const char *name, const char *file, uint32_t line);

/* From a trace, which gains warnings of what is left out. */
bool stad_put_events(const struct stad_files *files, const struct stad_shape *shape,
                     struct trace *trace, struct progress *progress, struct error *err);

/* From a job. The backtraces are by the id of a path, and NULL for one that is no MPI call. */
GPtrArray *stad_backtraces(const struct job *job);
void stad_put_nodes(const struct stad_files *files, const struct stad_slice *slice,
                    const GPtrArray *backtraces);
void stad_put_edges(FILE *out, const struct stad_slice *slice);

/* Features are scaled by all slices, so they wait in a file. NULL if none can be made in `dir`. */
struct stad_features *stad_features_create(const char *dir, struct error *err);
void stad_features_destroy(struct stad_features *features);
void stad_features_add(struct stad_features *features, const struct stad_slice *slice);
bool stad_features_write(struct stad_features *features, const struct stad_shape *shape, FILE *out,
                         struct error *err);

void stad_put_scores(FILE *scores, FILE *indices, const struct stad_shape *shape,
                     const struct anomaly_log *log, const struct definition_lists *lists);

#endif
