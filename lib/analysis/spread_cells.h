/* How a row's times spread over the ranks, as columns of a table. */
#ifndef PERFD_ANALYSIS_SPREAD_CELLS_H
#define PERFD_ANALYSIS_SPREAD_CELLS_H

#include "lib/analysis/cell_table.h"
#include "lib/analysis/core/profile.h"

struct spread_cells {
    const struct profile *profile;
    struct side_cells {
        struct cells *min_s, *mean_s, *max_s; /* NULL where they repeat the row's time */
        struct cells *max_rank;
    } exclusive, inclusive;
};

/* Adds the columns, after those of figure_cells_create. */
struct spread_cells spread_cells_of(struct cell_table *table, const struct profile *profile);

/* From a row of the profile, to the table's current one. */
void spread_cells_set(const struct spread_cells *cells, uint32_t row);

#endif
