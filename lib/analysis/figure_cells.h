/* FIGURES as cells of a table: the keys that a row of a report has, without its JSON;
 * and "repeated", for NODE_REPEATED. */
#ifndef PERFD_ANALYSIS_FIGURE_CELLS_H
#define PERFD_ANALYSIS_FIGURE_CELLS_H

#include "lib/analysis/cell_table.h"
#include "lib/analysis/core/derived.h"
#include "lib/analysis/core/filtered.h"

struct figure_cells;

/* Adds its columns to the table. The table and `metrics` must outlive it. */
struct figure_cells *figure_cells_create(struct cell_table *table, const struct scope *scope,
                                         const struct metrics *metrics);
void figure_cells_destroy(struct figure_cells *cells);

/* Each sets cells of the current row. `is_whole_name` is as for filtered_put. */
void figure_cells_set(struct figure_cells *cells, const struct figures *figures,
                      const struct region *region);
void figure_cells_set_filtered(struct figure_cells *cells, const struct filtered *filtered,
                               const struct region *region, bool is_whole_name);

#endif
