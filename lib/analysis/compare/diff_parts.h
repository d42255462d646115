/* The parts of diff_of. */
#ifndef PERFD_ANALYSIS_COMPARE_DIFF_PARTS_H
#define PERFD_ANALYSIS_COMPARE_DIFF_PARTS_H

#include "lib/analysis/compare/lineup.h"

/* Adds "work", "work_change", "measure", "by_work_s" and "cause" to the `region` of `line`. */
void diff_put_cause(const struct line *line, const json_t *a, const json_t *b, json_t *region);

/* Adds "changes", "same" and "unknown" to `result`. */
void diff_put_changes(const json_t *a, const json_t *b, json_t *result);

#endif
