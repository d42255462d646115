/* Everything that whole processes have counted, as the inputs of derived metrics. */
#ifndef PERFD_ANALYSIS_CORE_TOTALS_H
#define PERFD_ANALYSIS_CORE_TOTALS_H

#include "lib/analysis/core/scope.h"

/* Inclusive FIGURES of the members `first` up to `end`, whose time is the wall time that they
 * span. `counted` is their array of that name, or NULL. */
json_t *totals_as_figures(const struct scope *scope, guint first, guint end, const json_t *counted);

/* From the first of those members' starts to the last of their reports, within any window. */
double totals_span_s(const struct scope *scope, guint first, guint end);

#endif
