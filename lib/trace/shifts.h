/* By how much each host's times must be moved, so that no message arrives before it was sent, and
 * no rank leaves a collective before those that it needs have entered.
 *
 * A host's shift is a line through points SHIFT_STEP_NS apart, and changes only where one of
 * these demands it. All events of a host move alike, so they keep their order. */
#ifndef PERFD_TRACE_SHIFTS_H
#define PERFD_TRACE_SHIFTS_H

#include "lib/clock/time_map.h"
#include "lib/trace/chain.h"

#define SHIFT_STEP_NS INT64_C(8000000)
#define SHIFT_MAX_NS (SHIFT_STEP_NS / 2 - 1) /* so time goes forward from one point to the next */

/* A message whose ends are further apart needs no shift, or cannot be helped by one. */
#define SHIFT_REACH_NS SHIFT_STEP_NS

/* Far more than a clock is off, and little enough that the events of this long fit in memory. */
#define SHIFT_PATIENCE_NS INT64_C(1000000000)

struct shifts;

/* Fills an empty map for each host. */
struct shifts *shifts_create(struct time_map *const *maps, uint32_t hosts);

/* Its ends are within SHIFT_REACH_NS of each other and not negative. Messages come in the order of
 * their later ends. */
void shifts_add(struct shifts *shifts, uint32_t sender, int64_t sent_ns, uint32_t receiver,
                int64_t received_ns);

/* `marks` are in the order of a chain, and not negative. None is later than the next message's
 * later end, and no end is more than SHIFT_PATIENCE_NS before anything that was added. */
void shifts_add_collective(struct shifts *shifts, const GArray *marks);

/* Frees it. Returns how many of both may still be out of order, since they contradict others or
 * need too much. */
uint64_t shifts_finish(struct shifts *shifts);

#endif
