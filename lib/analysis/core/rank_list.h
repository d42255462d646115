/* A set of ranks in a result. */
#ifndef PERFD_ANALYSIS_CORE_RANK_LIST_H
#define PERFD_ANALYSIS_CORE_RANK_LIST_H

#include <jansson.h>

#include "lib/model/rank_set.h"

/* "ranks", an array in which NO_RANK is null, and its phrase as "ranks_text". */
void rank_set_put(const GArray *set, json_t *object);

#endif
