/* A set of texts that any thread reads and extends without a lock. Entries stay for ever. */
#ifndef PERFD_KOKKOS_TABLE_H
#define PERFD_KOKKOS_TABLE_H

#include <stdatomic.h>
#include <stdint.h>

#define TABLE_BUCKETS 512

struct entry {
    struct entry *next;
    uint64_t hash;
    const void *_Atomic value; /* the caller's; NULL at first */
    char text[];
};

struct table {
    atomic_uint count;
    struct entry *_Atomic buckets[TABLE_BUCKETS];
};

/* The entry of `prefix` and `text` joined. NULL if it is new, and either the table has `limit`
 * entries or there is no memory. */
struct entry *table_get(struct table *table, const char *prefix, const char *text, unsigned limit);

#endif
