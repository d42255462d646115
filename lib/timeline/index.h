/* A trace in memory: a row for each thread, and what passed between them. */
#ifndef PERFD_TIMELINE_INDEX_H
#define PERFD_TIMELINE_INDEX_H

#include <jansson.h>

#include "lib/timeline/gatherings.h"
#include "lib/timeline/row.h"

struct trace_index {
    GArray *rows;   /* struct index_row */
    GArray *paths;  /* struct call_path */
    GArray *arrows; /* struct arrow */
    struct gatherings gatherings;
    json_t *names; /* by doing: {"name", "kind"}, or null */
    json_t *comms; /* their names, or null */
    json_t *warnings;
    int64_t first_ns, last_ns;
    uint64_t events, lost_events;
};

#define INDEX_ROW(index, number) (&g_array_index((index)->rows, struct index_row, number))

/* Needs nothing of the trace afterwards. */
struct trace_index *trace_index_create(struct trace *trace, struct error *err);

/* Accepts NULL. */
void trace_index_destroy(struct trace_index *index);

#endif
