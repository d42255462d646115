/* What being measured has cost a job's processes. */
#ifndef PERFD_ANALYSIS_CORE_OVERHEAD_H
#define PERFD_ANALYSIS_CORE_OVERHEAD_H

#include "lib/analysis/core/profile.h"

/* `profile` is the scope's. NULL for another tool's file. */
json_t *overhead_json(const struct scope *scope, const struct profile *profile);

#endif
