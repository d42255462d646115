/* What a job ran with: {TOPIC: {NAME: VALUE}}. A topic that is unknown is null.
 *
 * A VALUE is text where all ranks have that one, else an array of {"value", "ranks", "ranks_text"}
 * in the order of the values. */
#ifndef PERFD_ANALYSIS_CORE_FACTS_H
#define PERFD_ANALYSIS_CORE_FACTS_H

#include "lib/analysis/core/scope.h"

json_t *facts_of(const struct scope *scope);

#endif
