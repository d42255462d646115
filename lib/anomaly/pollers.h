/* A rank that waits by polling spends part of the wait between its calls, where that looks like
 * work. While another rank is known to be kept from running, it is not held against it. */
#ifndef PERFD_ANOMALY_POLLERS_H
#define PERFD_ANOMALY_POLLERS_H

#include "lib/anomaly/subject.h"

/* Of the latest graph, once BY_RUN_QUEUE is known. There is a subject for each node. */
void pollers_acquit(struct subject *subjects, const struct graph *graph);

#endif
