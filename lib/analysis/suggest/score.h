/* What it costs to measure and to trace each region of a scope (docs/suggest.md). */
#ifndef PERFD_ANALYSIS_SUGGEST_SCORE_H
#define PERFD_ANALYSIS_SUGGEST_SCORE_H

#include "lib/analysis/core/scope.h"
#include "lib/analysis/core/score_costs.h"

enum score_group {
    GROUP_USR,
    GROUP_PYTHON,
    GROUP_LIB,
    GROUP_COM, /* any of those three on a path to one of the next three */
    GROUP_MPI,
    GROUP_OMP,
    GROUP_KOKKOS,
    GROUP_OTHER, /* the root and the overflow row, which no filter can drop */
    GROUP_COUNT
};

/* Of one region, or of several. */
struct amount {
    uint32_t regions;
    uint64_t visits;
    double exclusive_s;
    bool is_estimated;
    bool is_uncounted; /* some calls are unknown, so all that follows from calls is */
    double overhead_s;
    double saving_s;          /* the overhead less what these calls would cost if dropped */
    uint64_t traced;          /* the visits and those of parameter rows */
    uint64_t max_rank_traced; /* the most of one rank */
    uint64_t rank_traced;     /* while adding up: of the rank that begins at member `rank_first` */
    guint rank_first;
};

/* A region with its parameter rows. */
struct entry {
    const struct region *region;
    enum score_group group;
    struct amount amount;
};

struct score {
    const struct scope *scope;
    struct clock_costs clocks;
    struct entry *entries;  /* by region id */
    struct entry **of_path; /* by path id */
    GPtrArray *seen;        /* the entries that have visits or time */
    struct amount groups[GROUP_COUNT];
    struct amount all;
};

void score_init(struct score *score, const struct scope *scope, const struct clock_costs *clocks);
void score_clear(struct score *score);

/* Adds the figures of each entry to `sums`[its region's id], unless that is NULL. No amount may be
 * added to by two calls. */
void score_add_up(const struct score *score, struct amount *const *sums);

/* "USR"..., and back in any letter case; GROUP_COUNT for an unknown name. */
const char *score_group_name(enum score_group group);
enum score_group score_group_named(const char *name);

static inline double amount_per_visit_s(const struct amount *amount)
{
    return amount->visits && !amount->is_uncounted ? amount->exclusive_s / (double)amount->visits
                                                   : NAN;
}

#endif
