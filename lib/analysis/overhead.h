/* What being measured has cost a job's processes. */
#ifndef PERFD_ANALYSIS_OVERHEAD_H
#define PERFD_ANALYSIS_OVERHEAD_H

#include "lib/analysis/profile.h"

/* `profile` is the scope's. NULL for another tool's file. */
json_t *overhead_json(const struct scope *scope, const struct profile *profile);

#endif
