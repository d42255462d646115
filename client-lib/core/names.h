/* Interned strings: a hash table that any thread reads and extends without a lock. */
#ifndef PERFD_CORE_NAMES_H
#define PERFD_CORE_NAMES_H

#include <stdint.h>

#include "client-lib/core/arena.h"
#include "schema/wire.h"

struct annotation;

struct perfd_name {
    struct perfd_name *next;
    const char *text;
    uint32_t hash;
    uint8_t kind; /* enum wire_kind */
    bool is_parameter;
    struct annotation *_Atomic annotation; /* the counter and the metadata of this name */
    /* The reporter's: the id that it has on the wire, if `generation` is the current one. */
    uint32_t id;
    uint32_t generation;
};

struct names {
    struct perfd_name *_Atomic *buckets;
    uint32_t mask;
};

/* For a region, `is_parameter` tells "solve [n=64]" made by a parameter from one called so. */
struct name_key {
    const char *text;
    enum wire_kind kind;
    bool is_parameter;
};

void names_init(struct names *names, struct arena *arena);

/* NULL when it is not there. */
struct perfd_name *names_find(struct name_key key);

/* NULL when it is new and there is no memory. */
struct perfd_name *names_intern(struct name_key key, enum need need);

#endif
