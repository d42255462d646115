#include "lib/timeline/sketch.h"

#define TURNS_PER_CELL 8

struct sketch {
    struct grid grid;
    guint turns[];
};

struct sketch *sketch_create(const struct index_row *row, int64_t from_ns, int64_t to_ns,
                             guint phase)
{
    const guint cells = row->turns->len / TURNS_PER_CELL + 1;
    struct sketch *sketch = g_malloc(sizeof *sketch + cells * sizeof *sketch->turns);
    sketch->grid = grid_of(from_ns, to_ns, cells, phase);
    for (guint x = 0, turn = 0; x < cells; x++)
        sketch->turns[x] = turn = row_turn_at(row, grid_instant(&sketch->grid, x), turn);
    return sketch;
}

bool sketch_serves(const struct sketch *sketch, const struct grid *grid)
{
    return grid->cell_ns > 2 * sketch->grid.cell_ns;
}

/* `place` is a time, in cells from the grid's beginning. */
static guint instants_before(const struct grid *grid, double place)
{
    const guint cell = (guint)place;
    return MIN(cell + (cell + grid_within(grid, cell) < place), grid->cells);
}

/* Each instant of the sketch belongs to one cell, so none is more likely than its neighbours. */
void sketch_pick(const struct sketch *sketch, const struct grid *grid, guint cell, guint step,
                 guint *turns)
{
    const struct grid *fine = &sketch->grid;
    const double left = (double)(grid->from_ns - fine->from_ns) / fine->cell_ns,
                 width = grid->cell_ns / fine->cell_ns;
    for (guint x = cell; x < grid->cells; x += step) {
        const guint first = instants_before(fine, left + x * width),
                    end = instants_before(fine, left + (x + 1) * width);
        turns[x] = sketch->turns[first + (guint)(grid_within(grid, x) * (end - first))];
    }
}
