/* The inbox of samples, and the lock on what they add up to. */
#include "client-lib/core/sampling.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "client-lib/common/nap.h"
#include "client-lib/core/backtraces.h"
#include "client-lib/core/client.h"

#define LOCK_PATIENCE_NS (100 * NS_PER_MS)
#define LOCK_RETRY_NS 50000

enum slot_state {
    SLOT_FREE,
    SLOT_FILLING,
    SLOT_FULL,
};

bool inbox_init(struct inbox *inbox, uint32_t capacity, size_t frames)
{
    inbox->capacity = capacity;
    inbox->slot_bytes = sizeof(struct sample) + sizeof(uintptr_t) * frames;
    inbox->slots = pages_map(capacity * inbox->slot_bytes);
    return inbox->slots != NULL;
}

static struct sample *slot_at(const struct inbox *inbox, uint32_t index)
{
    return (void *)(inbox->slots + index * inbox->slot_bytes);
}

static struct sample *claim_slot(struct inbox *inbox)
{
    while (atomic_load(&inbox->cursor) < inbox->capacity) {
        uint32_t index = atomic_fetch_add(&inbox->cursor, 1), state = SLOT_FREE;
        if (index < inbox->capacity &&
            atomic_compare_exchange_strong(&slot_at(inbox, index)->state, &state, SLOT_FILLING))
            return slot_at(inbox, index);
    }
    return NULL;
}

/* A worker that has been dismissed is at rest from then on, though its path is closed later. */
static const struct perfd_node *open_node(const struct thread *thread)
{
    bool is_at_rest = PEEK(thread->dismissal.state) && thread->dismissal.rest;
    return is_at_rest ? thread->dismissal.rest : PEEK(thread->current);
}

static void fill(struct sample *sample, const uintptr_t *addresses, size_t count, uint64_t cpu_ns)
{
    struct sampling *sampling = &client.sampling;
    sample->thread = this_thread ? this_thread : tree_in_waiting;
    sample->node = sample->thread ? open_node(sample->thread) : NULL;
    if (!sample->node) {
        sample->tid = (pid_t)syscall(SYS_gettid);
        syscall(SYS_prctl, PR_GET_NAME, sample->thread_name);
    }
    sample->unloads = atomic_load(&sampling->unloads_ended);
    sample->is_amid_unload = sample->unloads != atomic_load(&sampling->unloads_begun);
    sample->cpu_ns = cpu_ns;
    sample->count = (uint32_t)count;
    for (size_t i = 0; i < count; i++)
        sample->addresses[i] = addresses[i];
    atomic_fetch_add(&sampling->sampled_ns, cpu_ns);
    PUBLISH(sample->state, SLOT_FULL);
}

void sampling_take(const uintptr_t *addresses, size_t count, uint64_t cpu_ns)
{
    if (client_is_off())
        return;
    struct sample *sample = claim_slot(&client.sampling.samples);
    if (sample)
        fill(sample, addresses, count, cpu_ns);
    else
        atomic_fetch_add(&client.sampling.lost, 1);
}

/* Half is kept for threads that ask at the same moment. */
bool sampling_has_room_for_backtrace(void)
{
    return PEEK(client.sampling.backtraces.cursor) < BACKTRACE_SLOTS / 2;
}

void sampling_take_backtrace(const uintptr_t *addresses, size_t count)
{
    struct sample *sample = claim_slot(&client.sampling.backtraces);
    if (sample)
        fill(sample, addresses, count, 0);
}

static void empty_inbox(struct inbox *inbox, struct sample_totals *totals)
{
    uint32_t used = atomic_exchange(&inbox->cursor, 0);
    if (used > inbox->slots_used)
        inbox->slots_used = used < inbox->capacity ? used : inbox->capacity;
    for (uint32_t index = 0; index < inbox->slots_used; index++) {
        struct sample *sample = slot_at(inbox, index);
        if (ACQUIRE(sample->state) != SLOT_FULL)
            continue;
        if (!sample_totals_add(totals, sample) && sample->cpu_ns)
            perfd_warn("samples-full", "samples at new addresses were dropped, and their time "
                                       "stays with their regions; raise PERFD_MEMORY");
        PUBLISH(sample->state, SLOT_FREE);
    }
}

static void empty_inboxes(struct sampling *sampling)
{
    for (uint64_t lost = atomic_exchange(&sampling->lost, 0); lost > 0; lost--)
        perfd_warn("samples-late", "samples came faster than they were collected, and were "
                                   "dropped; lower PERFD_SAMPLE_RATE");
    empty_inbox(&sampling->samples, &sampling->totals);
    empty_inbox(&sampling->backtraces, &sampling->totals);
    sample_totals_publish(&sampling->totals);
}

bool sampling_lock(void)
{
    struct sampling *sampling = &client.sampling;
    if (!ACQUIRE(sampling->sampler))
        return false;
    int saved_errno = errno;
    bool is_held = false;
    for (uint64_t deadline_ns = clock_monotonic_ns() + LOCK_PATIENCE_NS;
         !(is_held = !atomic_exchange(&sampling->is_locked, true)) &&
         clock_monotonic_ns() < deadline_ns;)
        nap(LOCK_RETRY_NS);
    if (is_held)
        empty_inboxes(sampling);
    errno = saved_errno;
    return is_held;
}

void sampling_unlock(void)
{
    atomic_store(&client.sampling.is_locked, false);
}

void sampling_collect(void)
{
    const struct sampling *sampling = &client.sampling;
    if ((atomic_load(&sampling->samples.cursor) || atomic_load(&sampling->backtraces.cursor)) &&
        sampling_lock())
        sampling_unlock();
}

/* Addresses are tied to their modules before one of those goes, and again before another comes. */
void perfd_unloading(void)
{
    sampling_collect();
    atomic_fetch_add(&client.sampling.unloads_begun, 1);
}

void perfd_unloaded(void)
{
    atomic_fetch_add(&client.sampling.unloads_ended, 1);
    sampling_collect();
}

static void discard(struct inbox *inbox)
{
    madvise(inbox->slots, inbox->capacity * inbox->slot_bytes, MADV_DONTNEED);
    inbox->slots_used = 0;
    atomic_store(&inbox->cursor, 0);
}

void sampling_after_fork(struct sampling *sampling)
{
    if (!ACQUIRE(sampling->sampler))
        return;
    discard(&sampling->samples);
    discard(&sampling->backtraces);
    backtraces_after_fork();
    sample_totals_after_fork(&sampling->totals);
    atomic_store(&sampling->lost, 0);
    atomic_store(&sampling->sampled_ns, 0);
    atomic_store(&sampling->unloads_ended, atomic_load(&sampling->unloads_begun));
    atomic_store(&sampling->is_locked, false);
}
