/* Each daemon's model is on its own clock. Every instant that crosses the link passes here, at the
 * parent, and 0 stays as it is. */
#ifndef PERFD_DAEMON_RELAY_TIMES_H
#define PERFD_DAEMON_RELAY_TIMES_H

#include "daemon/relay/inflow.h"

int64_t time_from_child(const struct inflow *inflow, int64_t time_ns);
int64_t time_for_child(const struct inflow *inflow, int64_t time_ns);

/* What to add to the times of a reading. Processes report when their monotonic clocks reach a
 * multiple of the slice; moved by whole slices, readings do not straddle those of the grid. */
int64_t time_lead_in_slices(struct inflow *inflow, int64_t time_ns, int64_t slice_ns);

/* For a job that has no inflow yet. The epochs are those of the job there and here. */
int64_t time_between_epochs(struct peer *child, int64_t child_epoch_ns, int64_t epoch_ns,
                            int64_t time_ns);

#endif
