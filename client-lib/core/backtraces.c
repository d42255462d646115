#include "client-lib/core/backtraces.h"

#include <errno.h>
#include <string.h>

#include "client-lib/core/client.h"

#define SLOTS (1 << BACKTRACES_BITS)
#define PROBES_MAX 8
/* Of one site, so that a recursion or an array on the stack leaves room for the others. */
#define DEPTHS_MAX 32

_Atomic uint64_t backtraces_known[SLOTS];
static _Atomic uint8_t depths[SLOTS]; /* by a hash of the node */
static atomic_bool has_any;

/* The site alone stands for callers that are unknown, and so not those of another depth. */
static __attribute__((noinline)) void take(const struct perfd_node *node, bool is_unknown)
{
    const int saved_errno = errno;
    const struct sampler *sampler = ACQUIRE(client.sampling.sampler);
    uintptr_t addresses[SAMPLER_FRAMES_MAX];
    const size_t count = is_unknown ? 0 : sampler->backtrace(addresses, SAMPLER_FRAMES_MAX);
    size_t own = 0;
    while (own < count && addresses[own] != (uintptr_t)node->site)
        own++;
    if (own < count)
        sampling_take_backtrace(addresses + own, count - own);
    else
        sampling_take_backtrace(&(uintptr_t){(uintptr_t)node->site}, 1);
    errno = saved_errno;
}

/* NULL if the key is there, or has no room. */
static _Atomic uint64_t *free_slot_for(uint64_t key)
{
    for (size_t probe = 0; probe < PROBES_MAX; probe++) {
        _Atomic uint64_t *slot =
            &backtraces_known[((key >> (64 - BACKTRACES_BITS)) + probe) % SLOTS];
        const uint64_t found = PEEK(*slot);
        if (!found || found == key)
            return found ? NULL : slot;
    }
    return NULL;
}

void backtraces_note(const struct perfd_node *node, uintptr_t depth)
{
    const uint64_t key = backtraces_key(node, depth);
    _Atomic uint8_t *count = &depths[(uintptr_t)node * HASH_MULTIPLIER >> (64 - BACKTRACES_BITS)];
    _Atomic uint64_t *slot = PEEK(*count) <= DEPTHS_MAX ? free_slot_for(key) : NULL;
    const bool is_wanted = ACQUIRE(client.sampling.sampler);
    /* With a full inbox it is left to a later call. */
    if (!slot || (is_wanted && !sampling_has_room_for_backtrace()) ||
        !atomic_compare_exchange_strong(slot, &(uint64_t){0}, key))
        return;
    POKE(has_any, true);
    const bool is_too_many = atomic_fetch_add(count, 1) >= DEPTHS_MAX;
    if (is_wanted)
        take(node, is_too_many);
}

void backtraces_after_fork(void)
{
    if (!atomic_exchange(&has_any, false))
        return;
    memset((void *)backtraces_known, 0, sizeof backtraces_known);
    memset((void *)depths, 0, sizeof depths);
}
