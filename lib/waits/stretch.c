#include "lib/waits/stretch.h"

#include <glib.h>

#include "lib/base/hash.h"

#define INLINE_SUMS 4

struct sum {
    uint64_t key;
    int64_t ns; /* 0 in a free slot */
};

/* An open-addressed table. Most have a few keys, and then need no allocation. */
struct sums {
    struct sum *heap; /* or NULL */
    uint32_t capacity;
    uint32_t count;
    struct sum few[INLINE_SUMS];
};

struct stretch {
    struct stretch *previous;
    uintptr_t followers; /* their addresses, XORed: the follower itself when there is one */
    uint32_t follower_count;
    uint32_t holds;
    int64_t end_ns;
    struct sums sums;
};

static const struct sum *slots_of(const struct sums *sums)
{
    return sums->heap ? sums->heap : sums->few;
}

/* There must be room. */
static void insert(struct sums *sums, struct sum part)
{
    struct sum *slots = sums->heap ? sums->heap : sums->few;
    uint32_t mask = sums->capacity - 1;
    uint32_t at = hash_finish(hash_mix(part.key, part.key >> 20)) & mask;
    while (slots[at].ns && slots[at].key != part.key)
        at = (at + 1) & mask;
    sums->count += slots[at].ns == 0;
    slots[at] = (struct sum){part.key, slots[at].ns + part.ns};
}

static void grow(struct sums *sums)
{
    struct sums larger = {.capacity = sums->capacity * (sums->heap ? 2 : 4)};
    larger.heap = g_new0(struct sum, larger.capacity);
    for (uint32_t i = 0; i < sums->capacity; i++)
        if (slots_of(sums)[i].ns)
            insert(&larger, slots_of(sums)[i]);
    g_free(sums->heap);
    *sums = larger;
}

static void add(struct sums *sums, struct sum part)
{
    if (part.ns <= 0)
        return;
    if (sums->count > (sums->heap ? sums->capacity / 2 : INLINE_SUMS - 1))
        grow(sums);
    insert(sums, part);
}

/* The smaller table goes into the larger, so the long trunk of the path is never copied. */
static void absorb(struct sums *sums, struct sums *other)
{
    if (other->count > sums->count) {
        const struct sums larger = *other;
        *other = *sums;
        *sums = larger;
    }
    for (uint32_t i = 0; i < other->capacity; i++)
        add(sums, slots_of(other)[i]);
}

static void attach(struct stretch *stretch, struct stretch *previous)
{
    stretch->previous = previous;
    if (previous) {
        previous->followers ^= (uintptr_t)stretch;
        previous->follower_count++;
    }
}

static struct stretch *detach(struct stretch *stretch)
{
    struct stretch *previous = stretch->previous;
    if (previous) {
        previous->followers ^= (uintptr_t)stretch;
        previous->follower_count--;
    }
    return previous;
}

struct stretch *stretch_begin(struct stretch *previous, int64_t time_ns)
{
    struct stretch *stretch = g_new(struct stretch, 1);
    *stretch = (struct stretch){.holds = 1, .end_ns = INT64_MAX, .sums.capacity = INLINE_SUMS};
    attach(stretch, previous);
    if (previous)
        previous->end_ns = time_ns;
    return stretch;
}

struct stretch *stretch_hold(struct stretch *stretch)
{
    stretch->holds++;
    return stretch;
}

void stretch_release(struct stretch *stretch)
{
    if (stretch)
        stretch->holds--;
    while (stretch && stretch->holds == 0 && stretch->follower_count < 2) {
        struct stretch *previous = detach(stretch);
        if (stretch->follower_count) {
            // NOLINTNEXTLINE(performance-no-int-to-ptr): a list of followers would cost far more
            struct stretch *follower = (struct stretch *)stretch->followers;
            absorb(&follower->sums, &stretch->sums);
            attach(follower, g_steal_pointer(&previous));
        }
        g_free(stretch->sums.heap);
        g_free(stretch);
        stretch = previous;
    }
}

void stretch_add(struct stretch *stretch, uint64_t key, int64_t ns)
{
    add(&stretch->sums, (struct sum){key, ns});
}

bool stretch_divert(struct stretch *stretch, struct stretch *previous)
{
    /* Ends never descend along a chain, so only stretches that end at one instant can loop. */
    for (const struct stretch *at = previous; at && at->end_ns >= stretch->end_ns;
         at = at->previous)
        if (at == stretch)
            return false;
    detach(stretch);
    attach(stretch, previous);
    return true;
}

void stretch_visit(const struct stretch *last, stretch_visitor *visit, void *context)
{
    for (const struct stretch *at = last; at; at = at->previous)
        for (uint32_t i = 0; i < at->sums.capacity; i++)
            if (slots_of(&at->sums)[i].ns)
                visit(slots_of(&at->sums)[i].key, slots_of(&at->sums)[i].ns, context);
}
