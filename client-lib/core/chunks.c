#include "client-lib/core/chunks.h"

#include "client-lib/core/client.h"

/* A tenth of a second of events at the highest rate, which is how late a daemon may be when the job
 * has every core. */
#define BACKLOG_MAX (((size_t)32 << 20) / CHUNK_BYTES)
#define CHUNKS_PER_WAKEUP 4
#define PAGE_BITS 12
#define COUNT_BITS 19

_Static_assert(sizeof(struct trace_chunk) <= CHUNK_BYTES, "a chunk must fit its pages");

static struct trace_chunk *top_of(uint64_t stack)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return (struct trace_chunk *)(uintptr_t)(stack >> COUNT_BITS << PAGE_BITS);
}

static uint64_t with_top(uint64_t stack, const struct trace_chunk *chunk)
{
    return (uint64_t)(uintptr_t)chunk >> PAGE_BITS << COUNT_BITS | (stack + 1) % (1 << COUNT_BITS);
}

struct trace_chunk *chunks_take(struct chunks *chunks)
{
    if (PEEK(chunks->backlog) >= BACKLOG_MAX)
        return NULL;
    uint64_t stack = atomic_load(&chunks->spare);
    for (struct trace_chunk *chunk; (chunk = top_of(stack));)
        if (atomic_compare_exchange_weak(&chunks->spare, &stack,
                                         with_top(stack, PEEK(chunk->next))))
            return chunk;
    return pages_map(CHUNK_BYTES);
}

void chunks_seal(struct chunks *chunks, struct trace_chunk *chunk)
{
    const uint32_t backlog = atomic_fetch_add(&chunks->backlog, 1) + 1;
    struct trace_chunk *older = PEEK(chunks->sealed);
    do
        POKE(chunk->next, older);
    while (!atomic_compare_exchange_weak(&chunks->sealed, &older, chunk));
    if (backlog % CHUNKS_PER_WAKEUP == 0)
        reporter_wake();
}

void chunks_collect(struct chunks *chunks)
{
    struct trace_chunk *const newest = atomic_exchange(&chunks->sealed, NULL), *oldest = NULL;
    if (!newest)
        return;
    for (struct trace_chunk *chunk = newest, *older; chunk; oldest = chunk, chunk = older) {
        older = PEEK(chunk->next);
        POKE(chunk->next, oldest);
    }
    if (chunks->oldest)
        POKE(chunks->newest->next, oldest);
    else
        chunks->oldest = oldest;
    chunks->newest = newest;
}

void chunks_release_oldest(struct chunks *chunks)
{
    struct trace_chunk *chunk = chunks->oldest;
    chunks->oldest = PEEK(chunk->next);
    uint64_t stack = atomic_load(&chunks->spare);
    do
        POKE(chunk->next, top_of(stack));
    while (!atomic_compare_exchange_weak(&chunks->spare, &stack, with_top(stack, chunk)));
    atomic_fetch_sub(&chunks->backlog, 1);
}
