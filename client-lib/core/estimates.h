/* Fits the guesses for untimed calls (pace.h) into a thread's tree, for the reporter.
 *
 * What was measured stands. An estimate is at least its children's time, and children together are
 * at most their parent's; and that holds between any two reports too. What does not fit yet is
 * granted later, while the path is still being called. */
#ifndef PERFD_CORE_ESTIMATES_H
#define PERFD_CORE_ESTIMATES_H

#include "client-lib/core/readings.h"

/* Before any of the thread's paths is thinned. False when there is no memory. */
bool estimates_begin(struct thread *thread);

/* Read the first `count` nodes. False if the thread has no estimates. */
bool estimates_update(struct thread *thread, uint32_t count);

/* One of them, with its estimate among the closed ticks. */
struct reading estimates_reading(const struct thread *thread, const struct perfd_node *node);

#endif
