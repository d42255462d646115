/* Gathers the members' parts of each collective, and tells the shifts who could not leave it before
 * whom had entered. */
#ifndef PERFD_TRACE_GATHERINGS_H
#define PERFD_TRACE_GATHERINGS_H

#include "lib/trace/shifts.h"
#include "lib/trace/trace.h"

struct gatherings;

/* `hosts` has the number of each location's host. */
struct gatherings *gatherings_create(const struct trace *trace, const uint32_t *hosts,
                                     struct shifts *shifts);

/* Every event, in order of time, and before the shifts hear of a message that it ends. */
void gatherings_take(struct gatherings *gatherings, uint32_t location,
                     const struct trace_event *event);

/* Tells of those that are left. */
void gatherings_destroy(struct gatherings *gatherings);

#endif
