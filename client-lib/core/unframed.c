#include "client-lib/core/unframed.h"

#include "client-lib/core/client.h"
#include "client-lib/core/frames.h"

#define FIRST_BITS 6
#define PLACES_PER_FUNCTION 8

static size_t size_of(const struct unframed *table)
{
    return (size_t)1 << (64 - table->shift);
}

/* Without memory for a larger table more functions get frames. */
static struct unframed *grown(struct unframed *old, uint32_t epoch)
{
    const uint32_t bits = old ? 64 - old->shift + 2 : FIRST_BITS;
    struct unframed *table = arena_take(
        &client.arena, sizeof *table + (sizeof *table->places << bits), CACHE_LINE, NEED_ORDINARY);
    if (!table)
        return old;
    *table = (struct unframed){64 - bits, old ? old->count : 0, epoch};
    for (size_t i = 0; old && i < size_of(old); i++)
        if (old->places[i].epoch == epoch)
            *unframed_place(table, old->places[i].function) = old->places[i];
    return table;
}

static bool has_frame(const struct frames *frames, const void *function)
{
    const struct frame *frame = frames->top;
    while (frame->outer && frame->call.function != function)
        frame = frame->outer;
    return frame->outer || frames->top == &frames->spare;
}

bool unframed_add(struct frames *frames, struct unframed_function function)
{
    struct unframed *table = frames->unframed;
    if (has_frame(frames, function.function))
        return false;
    if (table && table->epoch != function.epoch) {
        table->epoch = function.epoch;
        table->count = 0;
    }
    if (!table || PLACES_PER_FUNCTION * (size_t)table->count >= size_of(table))
        frames->unframed = table = grown(table, function.epoch);
    struct unframed_function *place = table ? unframed_place(table, function.function) : NULL;
    if (!place || place->epoch == function.epoch)
        return false;
    *place = function;
    table->count++;
    return true;
}
