/* A map from MPI handles to records. It is split into shards with a lock each, so that threads
 * rarely meet, and the locks are skipped when MPI is called by one thread at a time.
 *
 * A record starts with a struct handle. Its memory never moves, and is reused only for another
 * record of the same table. */
#ifndef PERFD_MPI_HANDLES_H
#define PERFD_MPI_HANDLES_H

#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SHARD_BITS 6

struct handle {
    struct handle *next;
    _Atomic uint64_t key; /* 0 while the record is unused */
    /* Once MPI has freed a handle, another thread may be given the same one before the first has
     * removed its record. The serial number tells the two apart; it is never 0. */
    uint32_t serial;
};

struct shard {
    _Alignas(64) atomic_bool locked;
    uint32_t serial;
    uint32_t count;
    uint32_t bucket_count; /* a power of two, or 0 */
    struct handle **buckets;
    struct handle *unused;
};

struct handles {
    struct shard shards[1u << SHARD_BITS];
};

/* Changes only inside MPI_Init and MPI_Session_init. */
extern __attribute__((visibility("hidden"))) bool handles_single_threaded;

static inline uint64_t handle_hash(uint64_t key)
{
    return key * UINT64_C(0x9e3779b97f4a7c15);
}

static inline struct shard *handles_lock(struct handles *table, uint64_t key)
{
    struct shard *shard = &table->shards[handle_hash(key) >> (64 - SHARD_BITS)];
    if (!handles_single_threaded)
        while (atomic_exchange_explicit(&shard->locked, true, memory_order_acquire))
            sched_yield(); /* the holder may need this core */
    return shard;
}

static inline void shard_unlock(struct shard *shard)
{
    atomic_store_explicit(&shard->locked, false, memory_order_release);
}

static inline struct handle **shard_bucket(const struct shard *shard, uint64_t key)
{
    return &shard->buckets[(handle_hash(key) >> 32) & (shard->bucket_count - 1)];
}

static inline void *shard_find(const struct shard *shard, uint64_t key)
{
    struct handle *handle = shard->count ? *shard_bucket(shard, key) : NULL;
    while (handle && atomic_load_explicit(&handle->key, memory_order_relaxed) != key)
        handle = handle->next;
    return handle;
}

/* A record of `bytes` for a key that has none; the caller fills all but its head. NULL when memory
 * is used up. */
void *shard_add(struct shard *shard, uint64_t key, size_t bytes);

/* Give a record a new serial number, as its handle now stands for something else. */
void shard_renew(struct shard *shard, struct handle *handle);

void shard_remove(struct shard *shard, struct handle *handle);

#endif
