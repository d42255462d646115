/* The POP efficiencies of a job's MPI ranks; docs/waits.md gives the definitions. */
#ifndef PERFD_ANALYSIS_CORE_EFFICIENCY_H
#define PERFD_ANALYSIS_CORE_EFFICIENCY_H

#include "lib/analysis/core/scope.h"

/* The object "efficiency". Unless `is_selection`, every rank of a step must be in the scope. */
json_t *efficiency_of(const struct scope *scope, bool is_selection);

#endif
