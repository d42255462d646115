/* Readings on the link: what the root's scoring needs of each slice, whatever the pace of totals.
 */
#ifndef PERFD_DAEMON_RELAY_READINGS_H
#define PERFD_DAEMON_RELAY_READINGS_H

#include "lib/anomaly/reading.h"
#include "lib/wire/codec.h"

struct inflow;

/* An UPDATE_READING. */
void reading_put(struct wire_writer *out, const struct reading *reading);

/* Passes one on to the job's scoring. */
void inflow_take_reading(struct inflow *inflow, struct wire_reader *fields);

#endif
