/* From ticks to nanoseconds. All processes of a host that use one clock get the same linear map, so
 * that their events keep their order: no message arrives before it was sent. In a trace of several
 * hosts, the result is then carried to the clock of the root. */
#ifndef PERFD_DECODER_SCALE_H
#define PERFD_DECODER_SCALE_H

#include <glib.h>
#include <stdint.h>

#include "lib/spool/clocks.h"

#define SCALE_NS_MAX (INT64_C(1) << 62)
#define SCALE_FRACTION_BITS 48

/* One instant on three clocks. */
struct anchor {
    uint64_t ticks;
    int64_t monotonic_ns;
    int64_t wall_ns;
};

struct scale {
    uint64_t origin_ticks;
    int64_t origin_ns;             /* on the host's monotonic clock */
    uint64_t ns_per_tick;          /* in fixed point */
    const struct clock_hop *hop;   /* or NULL */
    int64_t epoch_ns;              /* added after the hops */
    const struct time_map *shifts; /* applied last; or NULL */
};

/* Sets the `scale` of each struct spooled_process, in ns since the epoch. `hops` is clocks_read's.
 * Returns how many clocks remain that were never compared with each other. */
unsigned scales_fit(const GPtrArray *processes, GHashTable *hops);

int64_t scale_align(const struct scale *scale, int64_t monotonic_ns);

/* Never falls as `ticks` rises, and cannot overflow. */
static inline int64_t scale_ns(const struct scale *scale, uint64_t ticks)
{
    const uint64_t since = ticks > scale->origin_ticks ? ticks - scale->origin_ticks : 0;
    __extension__ const unsigned __int128 ns =
        (unsigned __int128)since * scale->ns_per_tick >> SCALE_FRACTION_BITS;
    const int64_t own_ns = scale->origin_ns + (int64_t)MIN(ns, (uint64_t)SCALE_NS_MAX - 1);
    return scale->hop || scale->shifts ? scale_align(scale, own_ns) : own_ns + scale->epoch_ns;
}

/* The ticks at `ns` before `ticks`. */
uint64_t scale_go_back(const struct scale *scale, uint64_t ticks, uint64_t ns);

#endif
