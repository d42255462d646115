#include "client-lib/core/arena.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Small, since mlockall and `ulimit -v` count all that is mapped. */
#define CHUNK_BYTES ((size_t)256 << 10)
#define CHUNK_HEADER_BYTES 64

/* Larger pieces get pages of their own, and one that does not fit says nothing about the rest. */
#define ORDINARY_SIZE_MAX ((size_t)32 << 10)

struct chunk {
    atomic_size_t used;
};

void *pages_map(size_t size)
{
    int saved_errno = errno;
    /* ThreadSanitizer would take mmap for a write, and does not see the atomics that order it. */
    void *pages = (void *)syscall(SYS_mmap, NULL, size, PROT_READ | PROT_WRITE,
                                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0L);
    if (pages != MAP_FAILED) {
        madvise(pages, size, MADV_NOHUGEPAGE); /* else the first byte may cost 2 MB */
        madvise(pages, size, MADV_DONTDUMP);
    }
    errno = saved_errno;
    return pages == MAP_FAILED ? NULL : pages;
}

/* ThreadSanitizer does not see mremap, and would take the next use of the old place for a race. */
void *pages_grow(void *old, size_t old_size, size_t size)
{
    void *pages = pages_map(size);
    if (pages && old) {
        memcpy(pages, old, old_size);
        munmap(old, old_size);
    }
    return pages;
}

void arena_init(struct arena *arena, size_t size)
{
    arena->size = size;
}

/* Advances `used` past an aligned piece that ends by `limit`, and says where the piece starts. */
static bool advance(atomic_size_t *used, size_t limit, size_t size, size_t alignment, size_t *start)
{
    size_t before = atomic_load(used);
    do {
        *start = (before + alignment - 1) & ~(alignment - 1);
        if (*start >= limit || size > limit - *start)
            return false;
    } while (!atomic_compare_exchange_weak(used, &before, *start + size));
    return true;
}

static void *take_from_chunk(struct arena *arena, size_t size, size_t alignment)
{
    for (size_t start;;) {
        struct chunk *chunk = atomic_load(&arena->chunk);
        if (chunk && advance(&chunk->used, CHUNK_BYTES, size, alignment, &start))
            return (char *)chunk + start;
        struct chunk *fresh = pages_map(CHUNK_BYTES);
        if (!fresh)
            return NULL;
        atomic_init(&fresh->used, CHUNK_HEADER_BYTES);
        if (!atomic_compare_exchange_strong(&arena->chunk, &chunk, fresh))
            munmap(fresh, CHUNK_BYTES);
    }
}

void *arena_take(struct arena *arena, size_t size, size_t alignment, enum need need)
{
    size_t start, limit = need == NEED_ESSENTIAL ? arena->size : arena->size - arena->size / 8;
    bool is_ordinary = size <= ORDINARY_SIZE_MAX;
    void *memory = NULL;
    if (advance(&arena->used, limit, size, alignment, &start))
        memory = is_ordinary ? take_from_chunk(arena, size, alignment) : pages_map(size);
    return memory;
}

void arena_note_refusal(struct arena *arena, size_t size)
{
    if (size <= ORDINARY_SIZE_MAX)
        atomic_store(&arena->only_reserve_left, true);
}
