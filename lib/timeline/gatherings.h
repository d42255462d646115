/* The collectives of a trace of which at least two members were recorded. */
#ifndef PERFD_TIMELINE_GATHERINGS_H
#define PERFD_TIMELINE_GATHERINGS_H

#include "lib/timeline/span.h"
#include "lib/trace/trace.h"

#define NOT_SEEN INT64_MIN

/* One member's call. */
struct arrival {
    int64_t entered_ns;
    uint64_t number;
    uint32_t comm, row, process;
    enum trace_collective operation;
};

struct gathered {
    struct interval entries; /* from the first to the last */
    uint32_t first, count;   /* its arrivals */
    uint32_t latest;         /* the one that entered last */
    uint32_t members;        /* of the communicator */
};

/* Arrivals of one collective are neighbours, in the order of their rows. */
struct gatherings {
    GArray *arrivals;
    GArray *gathered; /* in order of time, once joined */
};

#define ARRIVAL(gatherings, index) (&g_array_index((gatherings)->arrivals, struct arrival, index))

void gatherings_init(struct gatherings *gatherings);
void gatherings_clear(struct gatherings *gatherings);

/* A TRACE_COLLECTIVE_END, which was begun at `entered_ns` or NOT_SEEN. */
void gatherings_add(struct gatherings *gatherings, uint32_t process, uint32_t row,
                    const struct trace_event *event, int64_t entered_ns);

void gatherings_join(struct gatherings *gatherings, const struct trace *trace);

#endif
