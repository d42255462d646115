/* What a filter does to a region, as far as a profile can tell: it has a region's name as reports
 * show it, and neither its signature nor its symbol. */
#ifndef PERFD_ANALYSIS_SUGGEST_SCORE_VERDICT_H
#define PERFD_ANALYSIS_SUGGEST_SCORE_VERDICT_H

#include "lib/filter/filter.h"
#include "lib/model/definitions.h"

/* While recording is on; `file` may be NULL. FILTER_DEPENDS also stands for what the profile cannot
 * tell. */
enum filter_verdict verdict_on(struct filter *filter, const struct region *region,
                               const char *file);

#endif
