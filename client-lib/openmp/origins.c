#include "client-lib/openmp/origins.h"

#include <stdatomic.h>

#define BUCKET_BITS 12

static const struct origin *_Atomic buckets[1u << BUCKET_BITS];

const struct origin *origin_of(const struct perfd_node *place, const void *site)
{
    const uint64_t hash = ((uintptr_t)place + (uintptr_t)site) * UINT64_C(0x9e3779b97f4a7c15);
    const struct origin *_Atomic *bucket = &buckets[hash >> (64 - BUCKET_BITS)];
    for (const struct origin *known = *bucket; known; known = known->next)
        if (known->place == place && known->site == site)
            return known;
    struct origin *origin = perfd_allocate(sizeof *origin);
    if (!origin)
        return NULL;
    *origin = (struct origin){place, site, *bucket};
    while (!atomic_compare_exchange_weak(bucket, &origin->next, origin))
        continue;
    return origin;
}
