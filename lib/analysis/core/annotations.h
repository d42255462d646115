/* What a program says about itself: perfd_counter and perfd_metadata. */
#ifndef PERFD_ANALYSIS_CORE_ANNOTATIONS_H
#define PERFD_ANALYSIS_CORE_ANNOTATIONS_H

#include "lib/analysis/core/scope.h"

/* The counters of members `first` up to `end`, merged by name. */
json_t *annotations_counters(const struct scope *scope, guint first, guint end);

/* Each different key and value in the scope, with the ranks that have it. */
json_t *annotations_metadata(const struct scope *scope);

#endif
