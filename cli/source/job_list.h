/* Lists of jobs, from daemons and from catalogs. Each is an array of JOB, newest first. */
#ifndef PERFD_CLI_SOURCE_JOB_LIST_H
#define PERFD_CLI_SOURCE_JOB_LIST_H

#include "cli/source/keepers.h"
#include "lib/store/job_choice.h"

#define EVERY_USER ((uid_t)-1)

/* The caller's own jobs at one keeper. */
json_t *keeper_jobs(const struct keeper *keeper, const struct job_choice *choice,
                    struct error *err);

/* Of all keepers. Each JOB has a "uid" too, unless `uid` is the caller's own. `omitted` (may be
 * NULL) gets how many the limit left out. */
json_t *keepers_jobs(uid_t uid, const struct job_choice *choice, uint64_t *omitted,
                     struct error *err);

#endif
