/* The messages of a trace of which both ends were recorded. */
#ifndef PERFD_TIMELINE_ARROWS_H
#define PERFD_TIMELINE_ARROWS_H

#include "lib/trace/trace.h"

struct arrow {
    int64_t sent_ns, received_ns;
    int64_t reach_ns; /* the latest end of this and all earlier ones */
    uint64_t bytes;
    uint32_t from_row, to_row;
};

struct arrow_ends *arrow_ends_create(const struct trace *trace);

/* A TRACE_SEND or a TRACE_RECEIVE, in the order of its location. */
void arrow_ends_add(struct arrow_ends *ends, uint32_t location, uint32_t row,
                    const struct trace_event *event);

/* Frees the ends, and returns struct arrow in the order of sending. */
GArray *arrow_ends_join(struct arrow_ends *ends);

#endif
