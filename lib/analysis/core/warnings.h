/* What a reader must know before trusting a job's figures. */
#ifndef PERFD_ANALYSIS_CORE_WARNINGS_H
#define PERFD_ANALYSIS_CORE_WARNINGS_H

#include "lib/analysis/core/scope.h"

/* An array of sentences, one for each kind of trouble in the whole job. */
json_t *warnings_of(const struct scope *whole);

#endif
