/* What changed from one run to another, and why; docs/comparing.md describes the results.
 * `a` and `b` are digests, as for lineup.h. */
#ifndef PERFD_ANALYSIS_COMPARE_DIFF_H
#define PERFD_ANALYSIS_COMPARE_DIFF_H

#include <jansson.h>

#include "lib/base/error.h"

/* `a` may have only "source", "job" and "wall_s"; then only those are compared. */
json_t *diff_of(json_t *a, json_t *b, struct error *err);

/* Whether `b` is slower than the `earlier` digests, oldest first, by more than the fraction
 * `threshold` and by more than they vary. Only their "source", "job" and "wall_s" count. */
json_t *diff_gate(const json_t *earlier, const json_t *b, double threshold, struct error *err);

#endif
