/* The other hosts of a job: those whose daemons relay to the job's own, at any depth. The job's own
 * host is `job->host`, and all times in the model are on its clock. */
#ifndef PERFD_MODEL_HOSTS_H
#define PERFD_MODEL_HOSTS_H

#include "lib/model/job.h"

/* A host's clock against that of the job's own, as last measured. The model's times already allow
 * for it. */
struct host_clock {
    int64_t measured_ns; /* 0 while it is unknown, as the rest then is */
    int64_t offset_ns;   /* by which its wall clock was then ahead */
    int64_t error_ns;    /* the most by which that can be wrong */
    double drift;        /* seconds that it gains in a second */
    bool has_drift;      /* it has been measured for long enough to tell */
};

struct host {
    const char *name; /* as in process.host */
    const char *via;  /* the host to which it relays; NULL for the job's own */
    int64_t lost_ns;  /* since when nothing is known of it; 0 while it is up */
    struct host_clock clock;
    uint64_t revision;
};

static inline const struct host *job_host_at(const struct job *job, uint32_t index)
{
    return &g_array_index(job->hosts, struct host, index);
}

/* NULL if the job has no such other host. Hosts are sorted by name. */
const struct host *job_host(const struct job *job, const char *name);

/* Finds or adds one, stamped with a new revision. The pointer holds until the next is added. */
struct host *job_edit_host(struct job *job, const char *name);

/* Whether the process ran when its host was lost, so that its figures are the last that came. */
bool process_is_cut_off(const struct job *job, const struct process *process);

/* Whether it is cut off, or was when the job ended without it. */
bool process_is_lost(const struct job *job, const struct process *process);

#endif
