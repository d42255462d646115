/* A scope's figures by row: their sums, and how their times spread over the ranks. */
#ifndef PERFD_ANALYSIS_CORE_PROFILE_H
#define PERFD_ANALYSIS_CORE_PROFILE_H

#include "lib/analysis/core/scope.h"
#include "lib/analysis/core/tally.h"

/* A rank that never ran the row counts as 0. `max_rank` is NO_RANK when no rank ran it. */
struct spread {
    double min_s;
    double mean_s;
    double max_s;
    int32_t max_rank;
};

/* Until spread_finish, `mean_s` holds the sum. */
void spread_add(struct spread *spread, bool is_first, int32_t rank, double seconds);
void spread_finish(struct spread *spread, uint32_t ranks_seen, uint32_t ranks);
void spread_put(const struct spread *spread, const char *const keys[4], json_t *object);

struct spreads {
    uint32_t ranks; /* that ran it, NO_RANK aside */
    struct spread inclusive;
    struct spread exclusive;
};

struct profile {
    struct layout layout;
    struct figures *figures; /* by row */
    struct spreads *spreads; /* by row; NULL for a scope of one rank, whose figures tell them */
    int32_t only_rank;       /* that one, which may be NO_RANK */
    bool has_no_spread;      /* that one has a number and ran every row */
};

void profile_init(struct profile *profile, const struct scope *scope, bool is_tree, bool by_site);
void profile_clear(struct profile *profile);

struct spreads profile_spreads(const struct profile *profile, uint32_t row);

#endif
