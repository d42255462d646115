/* Names and member lists of communicators. Interned text is never freed, so a program that keeps
 * making new ones may use only a fixed amount. */
#ifndef PERFD_MPI_TEXTS_H
#define PERFD_MPI_TEXTS_H

#include <stdint.h>

#include "client-lib/core/adapter.h"

/* NULL for a new text once that amount is used up. */
const struct perfd_name *text_intern(const char *text);

/* Fold `value` into `hash`, with the same result in every process. */
static inline uint64_t hash_mix(uint64_t hash, uint64_t value)
{
    hash = (hash + UINT64_C(0x9e3779b97f4a7c15)) * UINT64_C(0xbf58476d1ce4e5b9) ^ value;
    hash = (hash ^ hash >> 31) * UINT64_C(0x94d049bb133111eb);
    return hash ^ hash >> 29;
}

#endif
