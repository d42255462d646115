#include "lib/filter/pool.h"

#include <errno.h>
#include <stdalign.h>
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define ALIGNMENT 16
#define SHARED_BYTES ((size_t)128 << 10)
#define FIRST_CAPACITY 8

struct pool_mapping {
    alignas(ALIGNMENT) struct pool_mapping *next;
    size_t size;
    atomic_size_t used;
};

struct recycled {
    alignas(ALIGNMENT) struct recycled *next;
    unsigned size_log2;
};

/* Straight from the kernel, since programs and their tools interpose mmap. */
static void *map_within_limit(struct pool *pool, size_t size)
{
    const int saved_errno = errno;
    long address = -1;
    if (atomic_fetch_add(&pool->mapped_bytes, size) + size <= pool->limit_bytes)
        address = syscall(SYS_mmap, NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
                          -1, 0L);
    errno = saved_errno;
    if (address != -1)
        return (void *)address;
    atomic_fetch_sub(&pool->mapped_bytes, size);
    return NULL;
}

/* A new mapping whose first `taken` bytes are the caller's. */
static struct pool_mapping *add_mapping(struct pool *pool, size_t capacity, size_t taken)
{
    struct pool_mapping *mapping = map_within_limit(pool, sizeof *mapping + capacity);
    if (!mapping)
        return NULL;
    mapping->size = sizeof *mapping + capacity;
    atomic_init(&mapping->used, sizeof *mapping + taken);
    mapping->next = atomic_load(&pool->mappings);
    while (!atomic_compare_exchange_weak(&pool->mappings, &mapping->next, mapping))
        continue;
    return mapping;
}

static void *take_from(struct pool_mapping *mapping, size_t size)
{
    size_t used = atomic_load(&mapping->used);
    while (size <= mapping->size - used)
        if (atomic_compare_exchange_weak(&mapping->used, &used, used + size))
            return (char *)mapping + used;
    return NULL;
}

void *pool_take(struct pool *pool, size_t size)
{
    if (size > pool->limit_bytes)
        return NULL;
    size = (size + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    struct pool_mapping *mapping = atomic_load(&pool->current);
    void *memory = mapping ? take_from(mapping, size) : NULL;
    if (memory)
        return memory;
    const bool is_shared = size <= SHARED_BYTES / 4;
    mapping = add_mapping(pool, is_shared ? SHARED_BYTES - sizeof *mapping : size, size);
    if (mapping && is_shared)
        atomic_store(&pool->current, mapping);
    return mapping ? mapping + 1 : NULL;
}

void pool_release(struct pool *pool)
{
    const int saved_errno = errno;
    for (struct pool_mapping *mapping = atomic_load(&pool->mappings), *next; mapping;
         mapping = next) {
        next = mapping->next;
        syscall(SYS_munmap, mapping, mapping->size);
    }
    errno = saved_errno;
}

void *pool_extend(struct pool *pool, void *array, size_t count, size_t item_size)
{
    if (count == 0)
        return pool_take(pool, FIRST_CAPACITY * item_size);
    if (count < FIRST_CAPACITY || (count & (count - 1)))
        return array;
    void *larger = pool_take(pool, 2 * count * item_size);
    return larger ? memcpy(larger, array, count * item_size) : NULL;
}

void *recycler_take(size_t size, void *context)
{
    struct recycler *recycler = context;
    unsigned size_log2 = 4;
    while (((size_t)1 << size_log2) < size)
        if (++size_log2 == RECYCLER_SIZES)
            return NULL;
    struct recycled *block = recycler->unused[size_log2];
    if (block)
        recycler->unused[size_log2] = block->next;
    else if (!(block = pool_take(recycler->pool, sizeof *block + ((size_t)1 << size_log2))))
        return NULL;
    block->size_log2 = size_log2;
    return block + 1;
}

void recycler_return(void *memory, void *context)
{
    struct recycler *recycler = context;
    if (!memory)
        return;
    struct recycled *block = (struct recycled *)memory - 1;
    block->next = recycler->unused[block->size_log2];
    recycler->unused[block->size_log2] = block;
}
