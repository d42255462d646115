/* A filter's memory: mapped as needed, taken without locks, and given back all at once. */
#ifndef PERFD_FILTER_POOL_H
#define PERFD_FILTER_POOL_H

#include <stdatomic.h>
#include <stddef.h>

struct pool {
    struct pool_mapping *_Atomic mappings;
    struct pool_mapping *_Atomic current;
    atomic_size_t mapped_bytes;
    size_t limit_bytes;
};

/* Zeroed and aligned to 16; NULL past the limit. */
void *pool_take(struct pool *pool, size_t size);

/* The pool itself may lie in its own memory. */
void pool_release(struct pool *pool);

/* Makes room for one more in an array that only ever grows this way. Returns where it is now. */
void *pool_extend(struct pool *pool, void *array, size_t count, size_t item_size);

/* malloc and free on top of a pool, for one thread at a time. */
#define RECYCLER_SIZES 32
struct recycler {
    struct pool *pool;
    struct recycled *unused[RECYCLER_SIZES];
};

void *recycler_take(size_t size, void *recycler);
void recycler_return(void *memory, void *recycler);

#endif
