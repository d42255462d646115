/* The `perfctl run` processes of a job, and the commands that they have started. */
#ifndef PERFD_DAEMON_JOBS_RUNNERS_H
#define PERFD_DAEMON_JOBS_RUNNERS_H

#include "daemon/jobs/jobs.h"
#include "daemon/jobs/sources.h"

/* NULL if the process `pid` has not opened this job, or `live` is NULL. */
struct source *runners_find(const struct live_job *live, pid_t pid);

/* The job that the runner `pid` of a launcher's `rank` belongs in, among those whose tokens begin
 * with `launch`: the first that this rank has not been through yet. NULL if it needs a new one. */
struct live_job *runners_job_of_launch(const struct jobs *jobs, uid_t uid, const char *launch,
                                       pid_t pid, int32_t rank);

/* Finds or adds the runner `pid`. */
struct source *runners_enrol(struct live_job *live, pid_t pid, int32_t rank, const char *command,
                             struct error *err);

/* Hold the job open for as long as the runner's command lives, should the runner be killed. */
void runners_follow_command(struct source *runner, pid_t pid);

/* The command has ended. Returns whether the job has no open runner left. */
bool runners_close(struct source *runner, enum wire_ending ending, int status);

#endif
