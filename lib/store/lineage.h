/* What the views need to know about a path's ancestors, which SQL could find only in quadratic
 * time. */
#ifndef PERFD_STORE_LINEAGE_H
#define PERFD_STORE_LINEAGE_H

#include <stdbool.h>

#include "lib/model/definitions.h"

struct lineage {
    uint32_t depth;
    uint32_t merged; /* the first path with the same regions, whatever its sites */
    bool outermost;  /* no ancestor has its region, so its time is not counted already */
};

/* One for each path, by id. Free the result with g_free. */
struct lineage *lineage_of_paths(const struct definition_lists *lists);

#endif
