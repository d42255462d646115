/* Where each region's code is, as far as all that bear its name agree. */
#ifndef PERFD_ANALYSIS_CORE_ORIGINS_H
#define PERFD_ANALYSIS_CORE_ORIGINS_H

#include <jansson.h>

#include "lib/model/job.h"

/* By region id; `file` is NULL and `line` 0 where unknown. Free it with g_free. */
struct origin *origins_by_region(const struct job *job);

/* Adds "file" and "line". */
void origin_put(const struct origin *origin, json_t *object);

#endif
