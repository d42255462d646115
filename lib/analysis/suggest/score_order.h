/* The order of a score's rows. */
#ifndef PERFD_ANALYSIS_SUGGEST_SCORE_ORDER_H
#define PERFD_ANALYSIS_SUGGEST_SCORE_ORDER_H

#include "lib/analysis/suggest/score.h"

/* Sorts `seen`, costliest first by the option "sort". */
bool score_sort(struct score *score, const json_t *options, struct error *err);

#endif
