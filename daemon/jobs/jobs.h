/* The jobs in the daemon's memory: those that run, and for a short while those that have ended. */
#ifndef PERFD_DAEMON_JOBS_JOBS_H
#define PERFD_DAEMON_JOBS_JOBS_H

#include "daemon/jobs/live_job.h"

/* The ids of a daemon that has a parent: its jobs are copies of parts of the root's. */
#define COPY_IDS_AFTER UINT64_C(900000000)

/* What a new job is to be. Text may be NULL. */
struct job_plan {
    uid_t uid;
    const char *token;
    const char *command;
    const char *output; /* the experiment directory, or else */
    const char *cwd;    /* where to make one with the usual name */
    int64_t start_ns;
};

/* The experiment directory that the plan asks for, or NULL. Free it with g_free. */
char *job_plan_directory(const struct job_plan *plan, const char *id);

struct jobs *jobs_create(struct daemon *daemon);
void jobs_destroy(struct jobs *jobs);

/* Take up the jobs that an earlier daemon on this host left running. */
void jobs_recover(struct jobs *jobs);

/* Every struct live_job, oldest first. */
const GPtrArray *jobs_all(const struct jobs *jobs);

struct live_job *jobs_find_id(struct jobs *jobs, uid_t uid, const char *id);
struct live_job *jobs_find_token(struct jobs *jobs, uid_t uid, const char *token);

/* The job with this token from the catalog, back in memory; NULL if there is none. */
struct live_job *jobs_revive(struct jobs *jobs, uid_t uid, const char *token);

/* The same for an id, which must not be in memory. */
struct live_job *jobs_take_up(struct jobs *jobs, uid_t uid, const char *id);

/* Whether it runs, or is still to be stored or archived. */
bool jobs_is_busy(const struct live_job *live);

/* An ended job is still in use, though it has not changed: its time in memory begins anew. */
void jobs_keep(struct jobs *jobs, struct live_job *live);

/* Drop a job that is not busy from memory. */
void jobs_let_go(struct jobs *jobs, struct live_job *live);

/* How many have ended in `state`, but for those that go to a parent. One counts when it is let go,
 * since until then it may change. */
uint64_t jobs_ended(const struct jobs *jobs, enum job_state state);

/* Whether this daemon writes into directories that `uid` names. */
bool jobs_may_write_for(const struct jobs *jobs, uid_t uid);

/* The caller adds a process, and settles the job. */
struct live_job *jobs_start(struct jobs *jobs, const struct job_plan *plan, struct error *err);

/* Undoes jobs_start, for a job that has got no process. It would count as running for ever. */
void jobs_abandon(struct jobs *jobs, struct live_job *live);

/* Call when a job has changed state or been stored. */
void jobs_review(struct jobs *jobs);

/* Read all reports that have arrived, on the socket or in files. */
void jobs_catch_up(struct daemon *daemon);

/* Whether any job runs, or is still to be stored or archived. */
bool jobs_are_active(const struct jobs *jobs);

#endif
