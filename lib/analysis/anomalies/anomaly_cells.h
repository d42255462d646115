/* The parts of the analysis "anomalies" that are about cells, and not events. Each takes the
 * columns that end after `since_ns`. */
#ifndef PERFD_ANALYSIS_ANOMALIES_ANOMALY_CELLS_H
#define PERFD_ANALYSIS_ANOMALIES_ANOMALY_CELLS_H

#include "lib/analysis/core/result.h"
#include "lib/anomaly/sheet.h"
#include "lib/base/units.h"

/* Adds "map", which is null if there are no scores. */
void anomaly_map_put(const struct job *job, struct score_sheet *sheet, int64_t since_ns,
                     json_t *result);

/* Adds "backtraces". False when the abnormal cells are too many. */
bool anomaly_backtraces_put(const struct job *job, struct score_sheet *sheet, int64_t since_ns,
                            json_t *result, struct error *err);

struct neighbour {
    uint32_t path;
    double share; /* of the calls */
};

/* The MPI calls in no region that the process made in the slice at `time_ns` or, if it made none,
 * in the next that has any; only those of the function `name`, unless that is NULL. Free the array
 * with g_array_unref. */
GArray *anomaly_neighbours(const struct process *process, int64_t time_ns, const char *name);

/* Where a backtrace ends. */
struct backtrace_end {
    uint32_t path;  /* or NO_INDEX */
    bool is_around; /* in the code around the path's calls */
    uint32_t site;  /* that was sampled there, or NO_INDEX */
};

struct callers;

struct callers *callers_create(const struct job *job);
void callers_destroy(struct callers *callers);

/* Whether the sampled site has callers of its own, as with --sample stacks. */
bool callers_know_site(const struct callers *callers, uint32_t site);

/* A new array of the chains of sites above it, each innermost first. */
json_t *callers_json(const struct callers *callers, struct backtrace_end end);

#endif
