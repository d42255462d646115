#include "client-lib/core/drops.h"

#include <stdalign.h>

#include "client-lib/core/client.h"
#include "client-lib/core/skips.h"

PERFD_LANE_STORAGE_ struct perfd_lane_ perfd_lane_;

static struct drop *create(struct perfd_name *key, const struct perfd_name *region)
{
    struct drops *drops = &client.drops;
    struct drop *drop = client_take(sizeof *drop, alignof(struct drop), NEED_ORDINARY),
                *first = NULL;
    if (!drop)
        return NULL;
    drop->key = key;
    drop->region = region;
    drop->slot = atomic_fetch_add(&drops->count, 1) + 1;
    /* Listed first, so that no gate is ever set where drops_clear_gates does not look. */
    drop->older = atomic_load(&drops->newest);
    while (!atomic_compare_exchange_weak(&drops->newest, &drop->older, drop))
        continue;
    return atomic_compare_exchange_strong(&key->drop, &first, drop) ? drop : first;
}

static bool grow(struct thread *thread, uint32_t slot)
{
    const uint32_t before = PEEK(thread->drop_slots), slots = 2 * slot + 6;
    uint64_t *counts = client_take(slots * sizeof *counts, CACHE_LINE, NEED_ORDINARY);
    if (!counts)
        return false;
    for (uint32_t i = 0; i < before; i++)
        counts[i] = PEEK(thread->drop_counts)[i];
    PUBLISH(thread->drop_counts, counts);
    PUBLISH(thread->drop_slots, slots);
    return true;
}

struct drop *drops_prepare(struct thread *thread, const struct perfd_name *key,
                           const struct perfd_name *region)
{
    struct drop *drop = ACQUIRE(key->drop);
    if (!drop && !PEEK(client.arena.only_reserve_left))
        drop = create((struct perfd_name *)key, region);
    if (!drop || (drop->slot >= PEEK(thread->drop_slots) && !grow(thread, drop->slot)))
        return NULL;
    perfd_lane_.counts = PEEK(thread->drop_counts);
    atomic_signal_fence(memory_order_seq_cst);
    perfd_lane_.last_slot = PEEK(thread->drop_slots) - 1;
    return drop;
}

uint64_t drops_in_thread(const struct drop *drop, const struct thread *thread)
{
    if (drop->slot >= ACQUIRE(thread->drop_slots))
        return 0;
    return __atomic_load_n(&ACQUIRE(thread->drop_counts)[drop->slot], __ATOMIC_RELAXED);
}

uint64_t drops_in_process(const struct drop *drop)
{
    uint64_t calls = 0;
    for (struct thread *at = ACQUIRE(client.threads.first); drop && at; at = ACQUIRE(at->next))
        calls += drops_in_thread(drop, at);
    return calls;
}

void drops_clear_gates(struct drops *drops)
{
    for (struct drop *drop = atomic_load(&drops->newest); drop; drop = drop->older)
        atomic_store(&drop->key->gate, 0);
}

void drops_after_fork(struct drops *drops)
{
    drops_leave_lane();
    for (struct drop *drop = PEEK(drops->newest); drop; drop = drop->older) {
        POKE(drop->key->gate, 0);
        POKE(drop->first_ticks, 0);
        POKE(drop->is_uncounted, false);
        drop->reported_calls = 0;
        drop->reported_uncounted = false;
    }
}

void drops_leave_lane(void)
{
    perfd_lane_.last_slot = 0;
}

void drops_clear_lane(void)
{
    struct thread *thread = threads_self();
    const struct perfd_name *region = perfd_lane_.open;
    perfd_lane_.open = NULL;
    if (thread && region)
        skips_add(thread, region, 0);
}
