#include "client-lib/mpi/backend/handles.h"

#include "client-lib/mpi/backend/pool.h"

#define FIRST_BUCKET_COUNT 8

bool handles_single_threaded;

static void link_handle(struct shard *shard, struct handle *handle, uint64_t key)
{
    struct handle **bucket = shard_bucket(shard, key);
    handle->next = *bucket;
    *bucket = handle;
}

/* With no memory for more buckets the chains just get longer. */
static void grow(struct shard *shard)
{
    struct handle **old = shard->buckets;
    const uint32_t old_count = shard->bucket_count;
    const uint32_t count = old_count ? 2 * old_count : FIRST_BUCKET_COUNT;
    struct handle **buckets = pool_take(count * sizeof(struct handle *));
    if (!buckets)
        return;
    shard->buckets = buckets;
    shard->bucket_count = count;
    for (uint32_t i = 0; i < old_count; i++)
        for (struct handle *handle = old[i], *next; handle; handle = next) {
            next = handle->next;
            link_handle(shard, handle, handle->key);
        }
    pool_give(old, old_count * sizeof(struct handle *));
}

void shard_renew(struct shard *shard, struct handle *handle)
{
    if (++shard->serial == 0)
        shard->serial = 1;
    handle->serial = shard->serial;
}

void *shard_add(struct shard *shard, uint64_t key, size_t bytes)
{
    if (shard->count == shard->bucket_count)
        grow(shard);
    if (!shard->buckets)
        return NULL;
    struct handle *handle = shard->unused ? shard->unused : pool_take(bytes);
    if (!handle)
        return NULL;
    shard->unused = handle->next;
    shard->count++;
    shard_renew(shard, handle);
    link_handle(shard, handle, key);
    atomic_store_explicit(&handle->key, key, memory_order_relaxed);
    return handle;
}

void shard_remove(struct shard *shard, struct handle *handle)
{
    struct handle **link = shard_bucket(shard, handle->key);
    while (*link != handle)
        link = &(*link)->next;
    *link = handle->next;
    atomic_store_explicit(&handle->key, 0, memory_order_relaxed);
    handle->next = shard->unused;
    shard->unused = handle;
    shard->count--;
}
