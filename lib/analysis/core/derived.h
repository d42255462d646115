/* Derived metrics in results. They are computed from a result's own sums, so a ratio is always a
 * ratio of sums. */
#ifndef PERFD_ANALYSIS_CORE_DERIVED_H
#define PERFD_ANALYSIS_CORE_DERIVED_H

#include "lib/analysis/core/profile.h"
#include "lib/metrics/metrics.h"

/* For the option "metrics". */
struct metrics *derived_create(const struct scope *scope, const json_t *options, struct error *err);

/* FIGURES, with every column among its "counters". */
json_t *derived_inputs(const struct figures *figures, const struct region *region);

/* All slots, for such inputs. Free them with g_free. */
struct operand *derived_evaluate(const struct metrics *metrics, const json_t *figures,
                                 bool is_inclusive);

bool derived_has_shown(const struct metrics *metrics);

/* Adds "metrics" to `object`, unless there are none to show. */
void derived_put(const struct metrics *metrics, const struct figures *figures,
                 const struct region *region, json_t *object);

/* Adds "metrics" of the whole members `first` up to `end` to an object that has their "counted". */
void derived_put_totals(const struct metrics *metrics, const struct scope *scope, guint first,
                        guint end, json_t *object);

/* Adds "formulas": the metrics that are shown, and the counters that they miss. */
void derived_describe(const struct metrics *metrics, json_t *result);

/* By row, the cost for sorting by the metric `name`; NULL unless that is shown. Free with g_free.
 */
double *derived_costs(const struct metrics *metrics, const struct profile *profile,
                      const char *name);

/* Whether a column is one of the two that perfd_work and the BLAS wrapper add to. */
static inline bool is_declared_work(const char *name)
{
    return name && (g_str_equal(name, WIRE_FLOPS) || g_str_equal(name, WIRE_WORK_BYTES));
}

#endif
