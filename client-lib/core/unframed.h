/* The instrumented functions that the filter always drops. Their calls are counted and get no
 * frame, as if they had no hooks. A function is listed only while the thread has no frame of it, so
 * that no exit of it can be taken for another's. One that finds its place taken gets frames. */
#ifndef PERFD_CORE_UNFRAMED_H
#define PERFD_CORE_UNFRAMED_H

#include "client-lib/core/tree.h"

struct unframed_function {
    const void *function;
    uint32_t epoch;
    uint32_t slot; /* see drops.h */
};

struct unframed {
    uint32_t shift;
    uint32_t count; /* of the places taken in `epoch` */
    uint32_t epoch;
    struct unframed_function places[];
};

/* With signals blocked. False if the function must have frames. */
bool unframed_add(struct frames *frames, struct unframed_function function);

static inline struct unframed_function *unframed_place(struct unframed *table, const void *function)
{
    return &table->places[(uintptr_t)function * HASH_MULTIPLIER >> table->shift];
}

#endif
