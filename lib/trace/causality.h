/* A fit of two clocks can be wrong by more than a message or a collective takes. One pass over
 * the trace finds the shifts that put this right, in memory that does not grow with its length. */
#ifndef PERFD_TRACE_CAUSALITY_H
#define PERFD_TRACE_CAUSALITY_H

#include "lib/trace/shifts.h"
#include "lib/trace/trace.h"

/* From each `host` of the trace's processes to the struct time_map for its events, which moves them
 * by at most SHIFT_MAX_NS. What that cannot mend becomes a warning. NULL if reading fails. */
GHashTable *causality_maps(struct trace *trace, struct error *err);

#endif
