/* The line of a filter that drops one of a job's `regions` and no other; NULL when the language has
 * no way to say that. Free it with g_free. */
#ifndef PERFD_ANALYSIS_SUGGEST_SCORE_RULES_H
#define PERFD_ANALYSIS_SUGGEST_SCORE_RULES_H

#include "lib/model/definitions.h"

/* `is_shared` says that a region of another kind has the same name. */
char *rule_for_perfd(const struct region *region, bool is_shared);
char *rule_for_scorep(const struct region *region, bool is_shared, const GPtrArray *regions);

/* The name with each \xNN that may stand for a byte which is not UTF-8 turned back into it. */
char *name_as_bytes(const char *name);

/* Without what perfd adds to tell functions apart, as in "helper [io.c]". */
size_t name_length_without_remark(const char *name);

#endif
