/* Which rows of a profile to show, and in what order. */
#ifndef PERFD_ANALYSIS_CORE_ORDER_H
#define PERFD_ANALYSIS_CORE_ORDER_H

#include "lib/analysis/core/profile.h"

struct order_request {
    const char *sort; /* a key of order.c's table, or a metric's name */
    uint32_t top;
    uint32_t depth;
    const double *costs; /* by row, when `sort` names a derived metric; else NULL */
};

/* An array of uint32_t rows, costliest first; a tree's are depth first, and include the callers of
 * its `top` rows. `omitted` counts the rows that have figures and are left out. NULL and `err` for
 * an unknown key. */
GArray *order_rows(const struct profile *profile, const struct order_request *request,
                   uint32_t *omitted, struct error *err);

#endif
