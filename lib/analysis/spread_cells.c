#include "lib/analysis/spread_cells.h"

static struct cells *time_column(struct cell_table *table, const char *side, const char *key,
                                 bool repeats)
{
    if (!repeats)
        return cell_table_column(table, side, key, CELL_REAL);
    cell_table_repeat(table, side, key, cell_table_column(table, side, "s", CELL_REAL));
    return NULL;
}

static struct side_cells side_columns(struct cell_table *table, const char *side, bool repeats)
{
    struct side_cells cells;
    cells.min_s = time_column(table, side, "min_s", repeats);
    cells.mean_s = time_column(table, side, "mean_s", repeats);
    cells.max_s = time_column(table, side, "max_s", repeats);
    cells.max_rank = cell_table_column(table, side, "max_rank", CELL_COUNT);
    return cells;
}

struct spread_cells spread_cells_of(struct cell_table *table, const struct profile *profile)
{
    struct spread_cells cells = {.profile = profile};
    cells.exclusive = side_columns(table, "exclusive", profile->has_no_spread);
    cells.inclusive = side_columns(table, "inclusive", profile->has_no_spread);
    return cells;
}

static void set_side(const struct side_cells *cells, const struct spread *spread)
{
    if (spread->max_rank == NO_RANK)
        return;
    cells_set(cells->min_s, spread->min_s);
    cells_set(cells->mean_s, spread->mean_s);
    cells_set(cells->max_s, spread->max_s);
    cells_set(cells->max_rank, spread->max_rank);
}

void spread_cells_set(const struct spread_cells *cells, uint32_t row)
{
    if (cells->profile->has_no_spread) {
        cells_set(cells->exclusive.max_rank, cells->profile->only_rank);
        cells_set(cells->inclusive.max_rank, cells->profile->only_rank);
        return;
    }
    const struct spreads spreads = profile_spreads(cells->profile, row);
    set_side(&cells->exclusive, &spreads.exclusive);
    set_side(&cells->inclusive, &spreads.inclusive);
}
