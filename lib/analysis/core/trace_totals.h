/* How many events a job has traced, and how many of them are lost. */
#ifndef PERFD_ANALYSIS_CORE_TRACE_TOTALS_H
#define PERFD_ANALYSIS_CORE_TRACE_TOTALS_H

#include <jansson.h>

#include "lib/model/job.h"

/* All that the job has made while it traced, lost ones included. */
uint64_t trace_events(const struct job *job);

/* Events that the processes of an ended job have sent to their own hosts' daemons, and that never
 * reached the job's spool. */
uint64_t trace_events_astray(const struct job *job);

/* The "trace" of a JOB; NULL for a job that has none. */
json_t *trace_summary(const struct job *job);

#endif
