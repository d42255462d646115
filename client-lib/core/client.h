/* The client's one record of its process. */
#ifndef PERFD_CORE_CLIENT_H
#define PERFD_CORE_CLIENT_H

#include "client-lib/core/annotations.h"
#include "client-lib/core/budget.h"
#include "client-lib/core/counters.h"
#include "client-lib/core/drops.h"
#include "client-lib/core/identity.h"
#include "client-lib/core/lines.h"
#include "client-lib/core/modules.h"
#include "client-lib/core/policy.h"
#include "client-lib/core/reporter.h"
#include "client-lib/core/sampling.h"
#include "client-lib/core/surroundings.h"
#include "client-lib/core/threads.h"
#include "client-lib/core/tracing.h"
#include "client-lib/core/usage.h"
#include "client-lib/core/warnings.h"

/* What takes a timed call off the shortest path. */
enum observer {
    OBSERVE_CLOCK = 1, /* it is not the TSC; no observer in other respects */
    OBSERVE_TRACE = 2,
    OBSERVE_COUNTERS = 4,
};

struct client {
    /* Read on the hot path, and hardly ever written. */
    _Alignas(CACHE_LINE) _Atomic uint32_t switches; /* see tree.h */
    /* What a node or an edge remembers holds for one epoch. A new filter begins the next, and so
     * does the unloading of a library. */
    _Atomic uint32_t epoch;
    _Atomic uint32_t observers;
    bool use_tsc;
    atomic_bool is_initialised;
    bool is_starter;
    struct modules modules;
    struct names names;
    struct policies policies;

    _Alignas(CACHE_LINE) struct arena arena;
    uint64_t slice_ns;
    size_t background_stack_bytes;
    _Atomic pid_t keeper_pid; /* of the process that has a keeper thread */
    _Atomic uint64_t dropped_events;
    struct threads threads;
    struct annotations annotations;
    struct drops drops;
    struct budget budget;
    struct lines lines;
    void (*_Atomic listener)(void);

    /* Names that must exist even when memory is used up. */
    struct perfd_name root, overflow, bytes_sent, flops, work_bytes, usage_names[USAGE_COUNT];
    struct perfd_name memory_left;
    /* Reported as `overflow`, but the end of a region does not close it. */
    struct perfd_name function_overflow;
    struct node_notes timeless_notes;

    struct usage usage;
    struct identity identity;
    struct reporter reporter;
    struct sampling sampling;
    struct warnings warnings;
    struct tracing tracing;
    struct counters counters;
    struct surroundings surroundings;
};

extern __attribute__((visibility("hidden"))) struct client client;

void client_init_once(void);

/* Another library's constructor may have an event before ours has run. */
static inline void client_init(void)
{
    if (!ACQUIRE(client.is_initialised))
        client_init_once();
}

/* The value of a PERFD_ variable, or NULL; and the warning for one that breaks its `rule`. */
const char *client_setting(const char *variable);
void client_refuse(const char *variable, const char *value, const char *rule);

/* arena_take, with a warning when it fails. */
void *client_take(size_t size, size_t alignment, enum need need);

static inline bool client_is_off(void)
{
    return PEEK(client.switches) & SWITCHES_OFF;
}

static inline bool client_is_off_by_filter(void)
{
    return PEEK(client.switches) & OFF_BY_FILTER;
}

static inline void client_next_epoch(void)
{
    atomic_fetch_add(&client.epoch, 2 * EPOCH_ASK);
}

static inline bool client_is_observed(void)
{
    return atomic_load(&client.observers) & ~(unsigned)OBSERVE_CLOCK;
}

static inline const char *client_clock_name(void)
{
    return client.use_tsc ? "tsc" : "monotonic";
}

static inline uint64_t client_ticks(void)
{
    return clock_ticks(client.use_tsc);
}

#endif
