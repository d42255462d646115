/* Samples on their way from a signal handler, through an inbox, to the threads' totals. */
#ifndef PERFD_CORE_SAMPLING_H
#define PERFD_CORE_SAMPLING_H

#include "client-lib/core/sample_totals.h"
#include "client-lib/sampler/sampler.h"

#define SAMPLING_SLOTS 16384
#define BACKTRACE_SLOTS 256

/* A writer takes the first free slot from `cursor` on, and emptying puts that back to 0, so only as
 * many pages are touched as one slice fills. */
struct inbox {
    char *slots;
    size_t slot_bytes;
    uint32_t capacity;
    _Atomic uint32_t cursor;
    uint32_t slots_used; /* the most so far */
};

struct sampling {
    atomic_bool was_started;
    const struct sampler *_Atomic sampler; /* NULL while sampling is off */
    _Atomic uint64_t sampled_ns;

    struct inbox samples;
    struct inbox backtraces;
    _Atomic uint64_t lost; /* samples */

    _Atomic uint32_t unloads_begun;
    _Atomic uint32_t unloads_ended;

    atomic_bool is_locked; /* guards emptying the inbox, and the totals */
    struct sample_totals totals;
};

/* Begin to sample the calling thread, if the settings ask for it. Only the first call counts. */
void sampling_start(void);

/* Puts a sample in the inbox. Async-signal-safe. */
sample_taker sampling_take;

/* The same for the backtrace of the call that the thread is in; see backtraces.h. */
bool sampling_has_room_for_backtrace(void);
void sampling_take_backtrace(const uintptr_t *addresses, size_t count);

/* Of slots that have room for `frames` addresses. False without memory. */
bool inbox_init(struct inbox *inbox, uint32_t capacity, size_t frames);

/* False if sampling is off, or the lock cannot be had soon: its holder may be waiting for the
 * caller, or have crashed. Otherwise the inbox has been emptied into the totals. */
bool sampling_lock(void);
void sampling_unlock(void);

/* Just empty the inbox. */
void sampling_collect(void);

void sampling_after_fork(struct sampling *sampling);

#endif
