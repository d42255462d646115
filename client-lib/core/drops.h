/* Counts the calls that are not recorded, by name and thread. They are a rule's hits, and keep the
 * instances of a region absolute.
 *
 * A name that the filter always drops has its gate set. Its calls are then counted with no further
 * question, those of PERFD_BEGIN even inside the program (struct perfd_lane_ in perfd.h). */
#ifndef PERFD_CORE_DROPS_H
#define PERFD_CORE_DROPS_H

#include "client-lib/core/threads.h"

struct drop {
    struct drop *older;
    struct perfd_name
        *key; /* the region, unless several functions share it and may be told apart */
    const struct perfd_name *region;
    uint32_t slot;                /* in each thread's counts; from 1 */
    _Atomic uint64_t first_ticks; /* when a filter first dropped a call; 0 if none has */
    _Atomic bool is_uncounted;    /* an adapter has stopped reporting its calls */
    bool reported_uncounted;
    uint64_t reported_calls; /* the reporter's */
};

struct drops {
    struct drop *_Atomic newest;
    _Atomic uint32_t count;
};

/* Found or made, with room for it in the thread's counts. NULL when there is no memory. */
struct drop *drops_prepare(struct thread *thread, const struct perfd_name *key,
                           const struct perfd_name *region);

uint64_t drops_in_thread(const struct drop *drop, const struct thread *thread);
uint64_t drops_in_process(const struct drop *drop);

void drops_clear_gates(struct drops *drops);
void drops_after_fork(struct drops *drops);

/* The calling thread is leaving its tree. */
void drops_leave_lane(void);

/* Move the region in the lane to the thread's skipped regions. */
void drops_clear_lane(void);

static inline void drops_settle(void)
{
    if (__builtin_expect(perfd_lane_.open != NULL, false))
        drops_clear_lane();
}

/* Count a call of `name` if its gate is set and this thread has room for it. */
static inline bool drops_try(const struct perfd_name *name)
{
    const uint32_t slot = perfd_gate_(name);
    return slot && perfd_count_dropped_(slot);
}

/* The thread has been prepared for `slot`, or that is 0, which counts for nobody. */
static inline void drops_count(struct thread *thread, uint32_t slot)
{
    uint64_t *count = &PEEK(thread->drop_counts)[slot];
    __atomic_store_n(count, __atomic_load_n(count, __ATOMIC_RELAXED) + 1, __ATOMIC_RELAXED);
}

#endif
