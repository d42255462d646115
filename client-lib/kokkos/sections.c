#include "client-lib/kokkos/sections.h"

#include <pthread.h>
#include <stdlib.h>
#include <time.h>

#include "client-lib/core/adapter.h"
#include "client-lib/kokkos/counters.h"
#include "client-lib/kokkos/lock.h"
#include "client-lib/kokkos/tools.h"
#include "schema/kokkos.h"

#define BLOCK_SECTIONS 64
#define BLOCKS_MAX 4096
#define NO_SECTION UINT32_MAX

struct section {
    struct section *next_free;
    uint32_t id;
    bool exists;
    const char *counter;
    uint64_t starts; /* without a stop; it runs from the first to the last stop */
    struct timespec started;
    uint32_t tool_ids[TOOLS_MAX];
};

/* Under the lock. An id is an index, and is given out again once its section is destroyed. */
static struct section *blocks[BLOCKS_MAX];
static uint32_t count;
static struct section *first_free;

static struct section *section_at(uint32_t id)
{
    return &blocks[id / BLOCK_SECTIONS][id % BLOCK_SECTIONS];
}

static struct section *take_unused(void)
{
    struct section *section = first_free;
    if (section) {
        first_free = section->next_free;
        return section;
    }
    if (count == BLOCKS_MAX * BLOCK_SECTIONS)
        return NULL;
    struct section **block = &blocks[count / BLOCK_SECTIONS];
    if (!*block && !(*block = perfd_allocate_if_spare(BLOCK_SECTIONS * sizeof **block)))
        return NULL;
    section = section_at(count);
    section->id = count++;
    return section;
}

static void book(struct section *section)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    perfd_counter(section->counter, (double)(now.tv_sec - section->started.tv_sec) +
                                        (double)(now.tv_nsec - section->started.tv_nsec) / 1e9);
    section->starts = 0;
}

/* NULL for an id that perfd did not give, or has taken back. */
static struct section *find(uint32_t id)
{
    lock_take();
    struct section *section = id < count && section_at(id)->exists ? section_at(id) : NULL;
    lock_release();
    return section;
}

void kokkosp_create_profile_section(const char *name, uint32_t *id)
{
    RETURN_IF_FROM_TOOL(create_profile_section, (name, id));
    lock_take();
    struct section *section = take_unused();
    *id = section ? section->id : NO_SECTION;
    if (section)
        *section = (struct section){
            .id = *id,
            .exists = true,
            .counter = counter_name(COUNTERS_OF_SECTIONS, KOKKOS_SECTION_S, name),
        };
    lock_release();
    if (section)
        FORWARD(create_profile_section, (name, &section->tool_ids[tool_index(tool)]));
    else
        perfd_warn("kokkos-sections",
                   "the Kokkos section \"%.150s\" was ignored: too many exist at once", name);
}

void kokkosp_start_profile_section(uint32_t id)
{
    RETURN_IF_FROM_TOOL(start_profile_section, (id));
    struct section *section = find(id);
    if (!section)
        return;
    FORWARD(start_profile_section, (section->tool_ids[tool_index(tool)]));
    lock_take();
    if (section->starts++ == 0)
        clock_gettime(CLOCK_MONOTONIC, &section->started);
    lock_release();
}

void kokkosp_stop_profile_section(uint32_t id)
{
    RETURN_IF_FROM_TOOL(stop_profile_section, (id));
    struct section *section = find(id);
    if (!section)
        return;
    lock_take();
    if (section->starts && --section->starts == 0)
        book(section);
    lock_release();
    FORWARD(stop_profile_section, (section->tool_ids[tool_index(tool)]));
}

void kokkosp_destroy_profile_section(uint32_t id)
{
    RETURN_IF_FROM_TOOL(destroy_profile_section, (id));
    struct section *section = find(id);
    if (!section)
        return;
    FORWARD(destroy_profile_section, (section->tool_ids[tool_index(tool)]));
    lock_take();
    if (section->starts)
        book(section);
    section->exists = false;
    section->next_free = first_free;
    first_free = section;
    lock_release();
}

void sections_finish(void)
{
    if (!lock_take_soon())
        return;
    for (uint32_t id = 0; id < count; id++)
        if (section_at(id)->starts)
            book(section_at(id));
    lock_release();
}

/* A run that began before the fork is the parent's. */
static void after_fork(void)
{
    for (uint32_t id = 0; id < count; id++)
        section_at(id)->starts = 0;
}

void sections_init(void)
{
    pthread_atfork(NULL, NULL, after_fork);
    atexit(sections_finish);
}
