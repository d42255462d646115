/* Which row of a profile each call path of a job adds to. */
#ifndef PERFD_ANALYSIS_CORE_LAYOUT_H
#define PERFD_ANALYSIS_CORE_LAYOUT_H

#include "lib/model/job.h"

struct row {
    const struct region *region;
    const struct site *site; /* NULL unless rows are split by site */
    uint32_t parent;         /* an earlier row; NO_INDEX for the root and in a flat profile */
    uint32_t depth;
};

struct layout {
    bool is_tree;
    uint32_t count;
    struct row *rows; /* row 0 is the root */
    uint32_t *row_of; /* by path id */
    bool *is_nested;  /* by path id: inside another path of its row, which has its time already */
};

void layout_init(struct layout *layout, const struct job *job, bool is_tree, bool by_site);
void layout_clear(struct layout *layout);

/* The `count` items of `sequence` in depth-first order; siblings keep the order that they have
 * there. `parents` has an entry for each of `items`, of which 0 is the root; `sequence` must hold
 * the parent of each of its items, and NULL stands for all in ascending order. Free with g_free. */
uint32_t *depth_first(const uint32_t *parents, uint32_t items, const uint32_t *sequence,
                      uint32_t count);

#endif
