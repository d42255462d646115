/* A row's turns at the instants of a fine grid over the whole trace. A picture of much time takes
 * its cells from here, since each search in a long row waits for memory several times. */
#ifndef PERFD_TIMELINE_SKETCH_H
#define PERFD_TIMELINE_SKETCH_H

#include "lib/timeline/grid.h"
#include "lib/timeline/row.h"

/* Half a byte for each of the row's turns, for g_free. */
struct sketch *sketch_create(const struct index_row *row, int64_t from_ns, int64_t to_ns,
                             guint phase);

/* Whether it has an instant in each cell of `grid`, which is within its times. */
bool sketch_serves(const struct sketch *sketch, const struct grid *grid);

/* For every `step`th cell of such a grid from `cell` on, the turn at one of those instants. */
void sketch_pick(const struct sketch *sketch, const struct grid *grid, guint cell, guint step,
                 guint *turns);

#endif
