#ifndef PERFD_MODEL_WEIGHT_H
#define PERFD_MODEL_WEIGHT_H

#include "lib/model/job.h"

/* About how many bytes of memory the job takes. It visits each thread and slice, but no node. */
uint64_t job_weight(const struct job *job);

#endif
