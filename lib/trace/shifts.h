/* By how much each host's times must be moved, so that no message arrives before it was sent.
 *
 * A host's shift is a line through points SHIFT_STEP_NS apart, and changes only where a message
 * demands it. All events of a host move alike, so they keep their order. */
#ifndef PERFD_TRACE_SHIFTS_H
#define PERFD_TRACE_SHIFTS_H

#include "lib/clock/time_map.h"

#define SHIFT_STEP_NS INT64_C(8000000)
#define SHIFT_MAX_NS (SHIFT_STEP_NS / 2 - 1) /* so time goes forward from one point to the next */

/* A message whose ends are further apart needs no shift, or cannot be helped by one. */
#define SHIFT_REACH_NS SHIFT_STEP_NS

struct shifts;

/* Fills an empty map for each host. */
struct shifts *shifts_create(struct time_map *const *maps, uint32_t hosts);

/* Its ends are within SHIFT_REACH_NS of each other and not negative. Messages come in the order of
 * their later ends. */
void shifts_add(struct shifts *shifts, uint32_t sender, int64_t sent_ns, uint32_t receiver,
                int64_t received_ns);

/* Frees it. Returns how many messages may still arrive early, since they contradict others. */
uint64_t shifts_finish(struct shifts *shifts);

#endif
