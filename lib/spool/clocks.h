/* The probes with which a daemon has compared a child's clock with its own, as a spool keeps them.
 */
#ifndef PERFD_SPOOL_CLOCKS_H
#define PERFD_SPOOL_CLOCKS_H

#include "lib/clock/time_map.h"
#include "lib/trace/trace.h"
#include "lib/wire/codec.h"

/* The records of a frame in a SPOOL_CLOCK file. `epoch_ns` dates the parent's monotonic clock. */
void clocks_put(struct wire_writer *records, const char *host, const char *parent, int64_t epoch_ns,
                const struct clock_probe *probes, size_t count);

/* The way from a host's monotonic clock to its parent's. */
struct clock_hop {
    const char *parent;
    int64_t epoch_ns;
    struct time_map *map;
    const struct clock_hop *next; /* the parent's own, or NULL; they form no circle */
};

/* From host names, which are texts of `trace`, to their struct clock_hop. */
GHashTable *clocks_read(const char *spool_dir, struct trace *trace);

#endif
