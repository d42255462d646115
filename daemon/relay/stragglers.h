/* The remote processes of a job that are cut off, and its ranks of which nothing has come. */
#ifndef PERFD_DAEMON_RELAY_STRAGGLERS_H
#define PERFD_DAEMON_RELAY_STRAGGLERS_H

#include "daemon/jobs/live_job.h"

/* For a job read from disk. */
void stragglers_adopt(struct live_job *live);

/* A host is lost while any of its processes is cut off. */
void stragglers_mark_hosts(struct live_job *live);

/* Whether some processes are cut off, and no other runs. */
bool stragglers_are_alone(const struct live_job *live);

/* If that has been so for long enough, they count as vanished until their hosts come back. */
bool stragglers_give_up(struct live_job *live, int64_t alone_ms);

/* Whether the size of a launch is greater than the number of its ranks that are known. */
bool stragglers_are_unheard(const struct job *job);

#endif
