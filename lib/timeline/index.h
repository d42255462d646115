/* A trace in memory, so that what a thread did at any instant is one search away: 12 bytes for each
 * entry and exit. A row is a thread, and a turn a change of its innermost region. */
#ifndef PERFD_TIMELINE_INDEX_H
#define PERFD_TIMELINE_INDEX_H

#include <jansson.h>

#include "lib/trace/trace.h"

/* What a row does from a turn on; region N of the trace is DOING_REGION + N. */
enum {
    DOING_UNKNOWN, /* it was not traced */
    DOING_ROOT,
    DOING_REGION,
};

struct index_row {
    char *label;
    GArray *times_ns; /* int64_t, ascending */
    GArray *doings;   /* uint32_t */
};

struct trace_index {
    GArray *rows;   /* struct index_row */
    GArray *arrows; /* struct arrow */
    json_t *names;  /* by doing: {"name", "kind"}, or null */
    json_t *warnings;
    int64_t first_ns, last_ns;
    uint64_t events, lost_events;
};

/* Needs nothing of the trace afterwards. */
struct trace_index *trace_index_create(struct trace *trace, struct error *err);

/* Accepts NULL. */
void trace_index_destroy(struct trace_index *index);

/* How many of the row's turns lie at or before `time_ns`; `at_least` of them are known to. */
guint index_row_turns(const struct index_row *row, int64_t time_ns, guint at_least);

#endif
