/* What the files behind jobs.h share. */
#ifndef PERFD_DAEMON_JOBS_JOBS_STATE_H
#define PERFD_DAEMON_JOBS_JOBS_STATE_H

#include "daemon/jobs/jobs.h"

struct jobs {
    struct daemon *daemon;
    GPtrArray *list;
    GHashTable *ended; /* the jobs that had ended at the last sweep, with their revisions */
    struct event *sweep_timer;
    uint64_t endings[JOB_IMPORTED + 1];
};

#endif
