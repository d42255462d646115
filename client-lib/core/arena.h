/* The client's memory: up to PERFD_MEMORY bytes, mapped as needed, taken without locks, never
 * freed. It is not malloc, so it works in a forked child and leaves the program's heap alone. */
#ifndef PERFD_CORE_ARENA_H
#define PERFD_CORE_ARENA_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

/* The last eighth is kept for what must go on when the rest is full: threads, MPI and the overflow
 * rows themselves. */
enum need {
    NEED_ORDINARY,
    NEED_ESSENTIAL,
};

struct arena {
    struct chunk *_Atomic chunk;
    size_t size;
    atomic_size_t used;
    atomic_bool only_reserve_left;
};

void arena_init(struct arena *arena, size_t size);

/* Zeroed; NULL when there is no room. `alignment` is a power of two, at most 64. */
void *arena_take(struct arena *arena, size_t size, size_t alignment, enum need need);

/* Something of this size could not be had or done without. If it was small, the arena is full. */
void arena_note_refusal(struct arena *arena, size_t size);

/* Zeroed pages outside the arena, for the reporter's buffers; NULL on failure. */
void *pages_map(size_t size);

/* More such pages, which begin as the old ones did. Those may be NULL, and stay on failure. */
void *pages_grow(void *old, size_t old_size, size_t size);

#endif
