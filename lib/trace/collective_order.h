/* Gathers the members' parts of each collective, and tells the shifts who could not leave it before
 * whom had entered. */
#ifndef PERFD_TRACE_COLLECTIVE_ORDER_H
#define PERFD_TRACE_COLLECTIVE_ORDER_H

#include "lib/trace/shifts.h"
#include "lib/trace/trace.h"

struct collective_order;

/* `hosts` has the number of each location's host. */
struct collective_order *collective_order_create(const struct trace *trace, const uint32_t *hosts,
                                                 struct shifts *shifts);

/* Every event, in order of time, and before the shifts hear of a message that it ends. */
void collective_order_take(struct collective_order *collectives, uint32_t location,
                           const struct trace_event *event);

/* Tells of those that are left. */
void collective_order_destroy(struct collective_order *collectives);

#endif
