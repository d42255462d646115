/* Ordering and adding changes; for changes.c and changes_packed.c. */
#ifndef PERFD_MODEL_CHANGE_KEY_H
#define PERFD_MODEL_CHANGE_KEY_H

#include "lib/model/changes.h"

#define CHANGE_KEY_INDEX (UINT64_C(1) << 32) /* what the next index adds to `low` */

struct change_key {
    uint64_t high; /* type and thread */
    uint64_t low;  /* index and metric */
};

static inline struct change_key change_key_of(const struct change *change)
{
    return (struct change_key){(uint64_t)change->type << 32 | change->thread,
                               (uint64_t)change->index << 32 | change->metric};
}

static inline int change_key_compare(struct change_key a, struct change_key b)
{
    if (a.high != b.high)
        return a.high < b.high ? -1 : 1;
    return a.low == b.low ? 0 : a.low < b.low ? -1 : 1;
}

/* Integers wrap. */
static inline void change_add(struct change *sum, const struct change *part)
{
    sum->count = (int64_t)((uint64_t)sum->count + (uint64_t)part->count);
    sum->total = (int64_t)((uint64_t)sum->total + (uint64_t)part->total);
    sum->amount += part->amount;
}

#endif
