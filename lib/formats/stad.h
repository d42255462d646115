/* The files of STAD, the detector of Xuan et al. (IEEE TPDS 36(7), 2025), in one folder. */
#ifndef PERFD_FORMATS_STAD_H
#define PERFD_FORMATS_STAD_H

#include "lib/formats/exporter.h"

#define STAD_GRAPH "graph"
#define STAD_EDGES "graph_edge"
#define STAD_BACKTRACES "backtrace"
#define STAD_FEATURES "node_feature.csv"
#define STAD_SCORES "score.npy"
#define STAD_INDICES "abnormal_indices.txt"

bool stad_write_job(const struct job *job, const char *path, struct error *err);
void stad_warn_of_job(const struct job *job, GPtrArray *warnings);
bool stad_write_trace(struct trace *trace, const char *path, struct progress *progress,
                      struct error *err);

#endif
