#include "client-lib/core/arena.h"

#include <errno.h>
#include <sys/mman.h>

#include "lib/wire/settings.h"

/* One huge name that does not fit says nothing about the room that is left. */
#define ORDINARY_SIZE_MAX ((size_t)32 << 10)

void *pages_map(size_t size)
{
    int saved_errno = errno;
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages != MAP_FAILED)
        madvise(pages, size, MADV_NOHUGEPAGE); /* else the first byte may cost 2 MB */
    errno = saved_errno;
    return pages == MAP_FAILED ? NULL : pages;
}

void arena_init(struct arena *arena, size_t size)
{
    for (; size >= SETTING_MEMORY_MIN && !arena->base; size /= 2) {
        arena->base = pages_map(size);
        arena->size = arena->base ? size : 0;
    }
}

void *arena_take(struct arena *arena, size_t size, size_t alignment, enum need need)
{
    size_t limit = need == NEED_ESSENTIAL ? arena->size : arena->size - arena->size / 8;
    size_t used = atomic_load(&arena->used), start;
    do {
        start = (used + alignment - 1) & ~(alignment - 1);
        if (start >= limit || size > limit - start) {
            if (size <= ORDINARY_SIZE_MAX)
                atomic_store(&arena->only_reserve_left, true);
            return NULL;
        }
    } while (!atomic_compare_exchange_weak(&arena->used, &used, start + size));
    return arena->base + start;
}
