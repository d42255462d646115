/* What a filter does to the regions of a score. The filter is the option "filter", or else the one
 * in force on the scope's processes. */
#ifndef PERFD_ANALYSIS_SUGGEST_SCORE_PREVIEW_H
#define PERFD_ANALYSIS_SUGGEST_SCORE_PREVIEW_H

#include "lib/analysis/suggest/score.h"
#include "lib/filter/filter.h"

enum preview_origin {
    PREVIEW_NONE,
    PREVIEW_GIVEN,
    PREVIEW_IN_FORCE,
    PREVIEW_MIXED, /* the processes have different filters, so none is previewed */
};

struct preview {
    enum preview_origin origin;
    char *text; /* NULL with no filter, and then the rest is zero */
    bool has_statements;
    bool is_scorep;
    bool switches_recording;
    bool counts_calls;
    enum filter_verdict *verdicts; /* by region id */
    struct amount dropped;
    struct amount undecided; /* the regions of which the context decides each call */
};

/* Clear it after a failure too. */
bool preview_init(struct preview *preview, const struct score *score, const json_t *options,
                  struct error *err);
void preview_clear(struct preview *preview);

/* A filter's text as UTF-8, for JSON, and with the same meaning. Free it with g_free. */
char *preview_text_of(const char *bytes, size_t size);

static inline enum filter_verdict preview_verdict(const struct preview *preview,
                                                  const struct region *region)
{
    return preview->verdicts ? preview->verdicts[region->id] : FILTER_RECORDED;
}

#endif
