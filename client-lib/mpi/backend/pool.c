#include "client-lib/mpi/backend/pool.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#include "client-lib/core/adapter.h"

#define SMALLEST_ORDER 4

struct block {
    struct block *next;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct block *unused[64]; /* by the logarithm of their size */
static atomic_bool exhausted;

static unsigned size_order(size_t bytes)
{
    unsigned order = SMALLEST_ORDER;
    while (((size_t)1 << order) < bytes)
        order += 1;
    return order;
}

void *pool_take(size_t bytes)
{
    const unsigned order = size_order(bytes);
    pthread_mutex_lock(&lock);
    struct block *block = unused[order];
    if (block)
        unused[order] = block->next;
    pthread_mutex_unlock(&lock);
    if (block)
        return memset(block, 0, bytes);

    block = perfd_allocate((size_t)1 << order);
    if (!block && !atomic_exchange(&exhausted, true))
        perfd_warn("mpi-memory", "some MPI requests or communicators could not be followed, so "
                                 "bytes and peers are incomplete; raise PERFD_MEMORY");
    return block;
}

void pool_give(void *block, size_t bytes)
{
    if (!block)
        return;
    const unsigned order = size_order(bytes);
    pthread_mutex_lock(&lock);
    ((struct block *)block)->next = unused[order];
    unused[order] = block;
    pthread_mutex_unlock(&lock);
}

bool pool_exhausted(void)
{
    return exhausted;
}
