/* One sampled function of a call path, on every rank. */
#ifndef PERFD_ANALYSIS_CORE_SAMPLED_SPREAD_H
#define PERFD_ANALYSIS_CORE_SAMPLED_SPREAD_H

#include "lib/analysis/core/layout.h"
#include "lib/analysis/core/scope.h"

/* Replaces the "metrics" of a spread of `row` with the time of the function that the option
 * "sampled" names, after its callers. With no names, that is the time which samples leave. */
bool sampled_spread_put(const struct scope *scope, const struct layout *layout, uint32_t row,
                        const json_t *options, json_t *result, struct error *err);

#endif
