#ifndef PERFD_BASE_HASH_H
#define PERFD_BASE_HASH_H

#include <stdint.h>

/* Of a 64-bit key whose upper half matters, for g_int64_equal. g_int64_hash drops that half in
 * Debian 12's GLib, which makes a table of pairs as slow as a list. */
static inline unsigned hash_wide(const void *key)
{
    return (unsigned)(*(const uint64_t *)key * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

#endif
