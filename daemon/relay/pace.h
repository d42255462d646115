/* How much a job's nodes send. Its root chooses, by the size of the whole job. */
#ifndef PERFD_DAEMON_RELAY_PACE_H
#define PERFD_DAEMON_RELAY_PACE_H

#include "lib/model/job.h"

struct relay_pace {
    uint32_t period_ms; /* totals go up when the root asks, this often; with 0, as they come */
    bool is_brief;      /* readings keep only the paths that matter most; see brief.h */
};

/* It changes only when the job's size has changed by much. */
struct relay_pace pace_for(const struct job *job, struct relay_pace before);

#endif
