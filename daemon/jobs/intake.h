/* Decides what a report means for the jobs in memory, wherever it came from. */
#ifndef PERFD_DAEMON_JOBS_INTAKE_H
#define PERFD_DAEMON_JOBS_INTAKE_H

#include "daemon/jobs/live_job.h"
#include "daemon/sockets/sender.h"

enum intake_verdict {
    INTAKE_TAKEN, /* or held for a batch, or seen before */
    INTAKE_NEEDS_FULL,
    INTAKE_REFUSED,
};

struct intake {
    enum intake_verdict verdict;
    struct live_job *live; /* if it was taken */
    struct source *source; /* the same */
    uint64_t sequence;
    bool is_full;
    bool wants_ack;
    struct error error; /* if it was refused */
};

/* A report that is not taken changes nothing. */
void intake_report(struct daemon *daemon, struct sender sender, const void *data, size_t size,
                   struct intake *result);

#endif
