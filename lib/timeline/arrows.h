/* The messages of a trace of which both ends were recorded. */
#ifndef PERFD_TIMELINE_ARROWS_H
#define PERFD_TIMELINE_ARROWS_H

#include "lib/timeline/span.h"
#include "lib/trace/trace.h"

struct arrow {
    struct interval flight;
    uint64_t bytes;
    uint32_t from_row, to_row;
    int32_t tag;
};

struct arrow_ends *arrow_ends_create(const struct trace *trace);

/* A TRACE_SEND or a TRACE_RECEIVE, in the order of its location. MPI took it up at `posted_ns`. */
void arrow_ends_add(struct arrow_ends *ends, uint32_t location, uint32_t row,
                    const struct trace_event *event, int64_t posted_ns);

/* Frees the ends, and returns struct arrow in order of time. */
GArray *arrow_ends_join(struct arrow_ends *ends);

#endif
