#include "client-lib/core/recent_names.h"

#include <stdalign.h>

#include "client-lib/core/client.h"

#define FIRST_BITS 4
#define BITS_MAX 12

/* The new table starts empty. A slot is the address modulo an odd number just under their count,
 * so the names of one array do not meet. */
static void grow(struct thread *thread, unsigned bits)
{
    struct recent_names *recent =
        arena_take(&client.arena, sizeof *recent + (sizeof(void *) << bits),
                   alignof(struct recent_names), NEED_ORDINARY);
    if (!recent)
        return;
    recent->multiplier = UINT64_MAX / ((1u << bits) - 3);
    recent->shift = 64 - bits;
    PUBLISH(thread->recent_names, recent);
}

/* The table keeps two slots for each of the thread's call paths. */
void recent_names_add(struct thread *thread, const char *text, const struct perfd_name *name)
{
    struct recent_names *recent = ACQUIRE(thread->recent_names);
    const unsigned bits = recent ? 64 - recent->shift : 0;
    if (bits < BITS_MAX && 2 * (uint64_t)thread->node_count > 1u << bits &&
        !PEEK(client.arena.only_reserve_left))
        grow(thread, recent ? bits + 2 : FIRST_BITS);
    if ((recent = ACQUIRE(thread->recent_names)))
        *recent_names_slot(recent, text) = name;
}
