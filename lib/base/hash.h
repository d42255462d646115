/* Hashes for tables in memory. */
#ifndef PERFD_BASE_HASH_H
#define PERFD_BASE_HASH_H

#include <stdint.h>

/* Start from 0, and mix in each word. Only the upper half depends on all of their bits. */
static inline uint64_t hash_mix(uint64_t hash, uint64_t word)
{
    return (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
}

static inline unsigned hash_finish(uint64_t hash)
{
    return (unsigned)(hash >> 32);
}

static inline unsigned hash_pair(uint64_t first, uint64_t second)
{
    return hash_finish(hash_mix(hash_mix(0, first), second));
}

static inline unsigned hash_triple(uint64_t first, uint64_t second, uint64_t third)
{
    return hash_finish(hash_mix(hash_mix(hash_mix(0, first), second), third));
}

/* Of a 64-bit key whose upper half matters, for g_int64_equal. g_int64_hash drops that half in
 * Debian 12's GLib, which makes a table of pairs as slow as a list. */
static inline unsigned hash_wide(const void *key)
{
    return hash_finish(hash_mix(0, *(const uint64_t *)key));
}

#endif
