/* Why a rule has no hits, where the job's names and counts tell. */
#ifndef PERFD_ANALYSIS_CORE_RULE_NOTES_H
#define PERFD_ANALYSIS_CORE_RULE_NOTES_H

#include "lib/analysis/core/scope.h"
#include "lib/filter/filter.h"

/* A text or NULL for each rule of `filter`, which is the job's filter number `index`. `hits` are by
 * rule. Free it with g_ptr_array_unref. */
GPtrArray *rule_notes(const struct scope *scope, uint32_t index, struct filter *filter,
                      const uint64_t *hits);

#endif
