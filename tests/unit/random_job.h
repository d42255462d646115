/* Random jobs that grow as a daemon's would, and a text that shows every field of one. */
#ifndef PERFD_TESTS_RANDOM_JOB_H
#define PERFD_TESTS_RANDOM_JOB_H

#include "lib/model/job.h"

struct job *random_job_create(GRand *random);

/* Make `edits` changes, each of which stamps only what it touches. */
void random_job_grow(struct job *job, GRand *random, int edits);

/* All but `saved_ns` and the revisions. Free it with g_free. */
char *job_dump(const struct job *job);

#endif
