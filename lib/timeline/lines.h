/* The lines of a picture. A line is cut into cells, and a cell shows one instant within it, so each
 * region gets cells in proportion to its time. docs/web.md says how they are written. */
#ifndef PERFD_TIMELINE_LINES_H
#define PERFD_TIMELINE_LINES_H

#include "lib/timeline/index.h"

struct canvas {
    const struct trace_index *index;
    struct span span;
    guint columns;
    json_t *names;     /* those of this picture, after a null */
    uint16_t *name_of; /* by doing: its place in `names`, or 0 */
};

/* The innermost regions of the span's rows. */
json_t *lines_of_rows(struct canvas *canvas);

/* {"row", "rank", "label", "depth", "lines"}: the calls of one row, a line for each depth. */
json_t *lines_of_calls(struct canvas *canvas, guint number);

#endif
