/* The job of one `perfctl run` at its daemon, held open through the daemon's restarts. */
#ifndef PERFD_CLI_RUN_RUN_JOB_H
#define PERFD_CLI_RUN_RUN_JOB_H

#include "cli/run/run_settings.h"
#include "cli/source/connection.h"
#include "cli/source/functions.h"

/* perfctl itself failed, before the command was started; as env and timeout have it. */
#define EXIT_CANNOT_MEASURE 125

struct run_job {
    char *token;
    char *id;
    char *directory;
    char *runtime_dir;
    bool is_first;                 /* of the runners that a launcher started */
    bool daemon_stores;            /* else the directory is the last runner's to fill */
    struct connection *connection; /* NULL while the daemon is away */

    /* The rest is run_job.c's. */
    json_t *request;
    bool daemon_is_private;
    bool daemon_is_own;
    int64_t lost_us;
};

/* Opens the job, and makes its directory. Clear it after a failure too. */
bool run_job_open(struct run_job *job, const struct run_settings *settings, struct error *err);
void run_job_clear(struct run_job *job);

/* Close a job whose command will not be started. */
void run_job_abandon(struct run_job *job);

/* Tell the daemon the command's pid, so that the job stays open if perfctl is killed. */
void run_job_announce(struct run_job *job, pid_t command);

/* Call when the connection has closed, and now and then while it is NULL. A private daemon is
 * started again at once. The user's own is given time to come back, and the system's is left to
 * whoever runs it. */
void run_job_reconnect(struct run_job *job);

/* For a watch: asks on a connection of its own, which `question` gets as its context, so that a
 * slow answer does not cost the job its runner. Adds "job" to the request. NULL for no answer. */
json_t *run_job_ask(const struct run_job *job, asker *question, json_t *request);

/* Returns the result of job.close. */
json_t *run_job_close(struct run_job *job, int wait_status, struct error *err);

#endif
