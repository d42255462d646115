/* A job's history, slice by slice. It can be far larger than a result may be, so rows are handed
 * over one at a time: by rank, then by process, then in order of time. */
#ifndef PERFD_ANALYSIS_SERIES_H
#define PERFD_ANALYSIS_SERIES_H

#include "lib/analysis/core/scope.h"

/* `row` lasts for the call. Returns false to stop. */
typedef bool series_visitor(const json_t *row, void *context);

/* The keys of the rows, ending with NULL. */
extern const char *const series_region_keys[];
extern const char *const series_counter_keys[];

/* A row for each slice, thread and region that ran in it. */
void series_of_regions(const struct scope *scope, series_visitor *visit, void *context);

/* A row for each slice and counter of a process that changed or was sampled in it. */
void series_of_counters(const struct scope *scope, series_visitor *visit, void *context);

#endif
