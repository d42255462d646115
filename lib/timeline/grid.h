/* Time cut into equal cells, each of which stands for one instant within it. */
#ifndef PERFD_TIMELINE_GRID_H
#define PERFD_TIMELINE_GRID_H

#include <glib.h>
#include <stdint.h>

#define GRID_GOLDEN 2654435769u /* 2^32 over the golden ratio */

struct grid {
    int64_t from_ns;
    double cell_ns;
    guint cells, phase;
};

static inline struct grid grid_of(int64_t from_ns, int64_t to_ns, guint cells, guint phase)
{
    return (struct grid){from_ns, (double)(to_ns - from_ns) / cells, cells, phase};
}

/* Instants that moved evenly from row to row would draw waves that the job does not have. */
static inline guint grid_phase_of(guint row)
{
    row *= GRID_GOLDEN;
    return (row ^ row >> 15) * GRID_GOLDEN >> 8;
}

/* How far into the cell its instant is, below 1. They follow the golden ratio, since even ones
 * would beat against a program's loop. */
static inline double grid_within(const struct grid *grid, guint cell)
{
    return ((cell + grid->phase) * GRID_GOLDEN + (1u << 31)) / 0x1p32;
}

static inline int64_t grid_instant(const struct grid *grid, guint cell)
{
    return grid->from_ns + (int64_t)((cell + grid_within(grid, cell)) * grid->cell_ns);
}

#endif
