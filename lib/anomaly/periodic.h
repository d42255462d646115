/* A halt that recurs evenly in the same code of the same ranks is the program's own, such as a
 * checkpoint that makes no call of its own. Only the third one shows that. */
#ifndef PERFD_ANOMALY_PERIODIC_H
#define PERFD_ANOMALY_PERIODIC_H

#include "lib/model/anomalies.h"

/* For each of the log's events its period, or 0 if it has none. An open one that comes on the beat
 * has it until it proves to be something else. Free the result with g_free. */
int64_t *events_periods_ns(const struct anomaly_log *log);

#endif
