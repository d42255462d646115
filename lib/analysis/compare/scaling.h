/* Speed-up and efficiency over runs of several sizes; docs/comparing.md describes the result. */
#ifndef PERFD_ANALYSIS_COMPARE_SCALING_H
#define PERFD_ANALYSIS_COMPARE_SCALING_H

#include <jansson.h>

#include "lib/base/error.h"

/* A region has stopped scaling where its efficiency stays below this. */
#define SCALING_EFFICIENCY_MIN 0.7

struct scaling_request {
    bool is_weak;
    const char *resources; /* "ranks", a key of the metadata, or NULL for working threads */
};

/* `digests` are as for lineup.h. */
json_t *scaling_of(const json_t *digests, const struct scaling_request *request, struct error *err);

#endif
