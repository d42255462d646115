/* Keeps a log's events within ANOMALIES_MAX. */
#ifndef PERFD_ANOMALY_PRUNING_H
#define PERFD_ANOMALY_PRUNING_H

#include "lib/model/anomalies.h"

/* Drops the closed events that lost least: a quarter at once, since the store must then write all
 * again. The others keep their order. */
void events_drop_smallest(struct anomaly_log *log);

#endif
