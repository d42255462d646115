/* What /metrics says of running jobs. The figures come from the analyses that perfctl shows. */
#ifndef PERFD_PROMETHEUS_JOB_SERIES_H
#define PERFD_PROMETHEUS_JOB_SERIES_H

#include "lib/model/job.h"
#include "lib/prometheus/exposition.h"

/* What the site has chosen to show. With none of either, no series tells of any one job. */
struct job_exposure {
    unsigned jobs;    /* so many have series of their own */
    unsigned regions; /* for each of those */
};

/* `jobs` are struct job, oldest first. */
void job_series_add(struct exposition *page, const GPtrArray *jobs, struct job_exposure exposure);

#endif
