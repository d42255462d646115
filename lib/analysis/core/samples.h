/* The samples in a report. */
#ifndef PERFD_ANALYSIS_CORE_SAMPLES_H
#define PERFD_ANALYSIS_CORE_SAMPLES_H

#include "lib/analysis/core/branches.h"
#include "lib/analysis/core/order.h"

struct samples_request {
    const struct scope *scope;
    const struct layout *layout;
    const struct functions *functions;
    const struct order_request *order;
    json_t **row_objects; /* by row; NULL for a row that is not shown */
    bool by_rank;
    bool by_thread;
};

/* Adds "samples" to the result and to each shown row that has some, and "unsampled" to the root's.
 * False when they are too many. */
bool samples_put(const struct samples_request *request, json_t *result, struct error *err);

#endif
