/* What the jobs tell the relay, and ask of it. Each accepts any job, unless it says otherwise. */
#ifndef PERFD_DAEMON_JOBS_RELAY_HOOKS_H
#define PERFD_DAEMON_JOBS_RELAY_HOOKS_H

#include "daemon/jobs/live_job.h"

struct reading;

struct relay_hooks {
    /* Towards the parent: see relay/outflow.h. */
    void (*open)(struct live_job *live);
    void (*close)(struct live_job *live);
    void (*note_change)(struct live_job *live);
    void (*before_batch)(struct live_job *live);
    void (*take_reading)(struct outflow *outflow, struct reading *reading); /* of a job with one */
    bool (*is_streaming)(const struct live_job *live);

    /* Towards the children: see relay/replica.h and relay/spool_down.h. */
    void (*adopt)(struct live_job *live);
    void (*drop_children)(struct live_job *live);
    void (*stamp_clocks)(struct live_job *live);
    void (*send_orders)(struct live_job *live);
    void (*flush_spools)(struct live_job *live, void (*done)(void *context), void *context);
    bool (*holds)(struct live_job *live);

    /* Whether either side needs the job in memory. */
    bool (*is_busy)(const struct live_job *live);
};

#endif
