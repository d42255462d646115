/* `perfctl run --hang-timeout`: asks the daemon why now and then, reports a hang, and may end it.
 */
#ifndef PERFD_CLI_RUN_RUN_HANG_H
#define PERFD_CLI_RUN_RUN_HANG_H

#include "cli/run/run_child.h"
#include "cli/run/run_job.h"

/* As timeout(1) has it. */
#define EXIT_HUNG 124

struct hang_watch {
    int64_t timeout_us; /* 0 for no watch */
    bool may_kill;
    int64_t due_us;         /* times are monotonic */
    int64_t watched_us;     /* since when the job has run with no gap in the answers */
    unsigned stuck_answers; /* in a row */
    unsigned hung_answers;
    double unseen_cpu_s; /* of the processes that do not report, at `unseen_us` */
    int64_t unseen_us;
    bool has_reported;
    GArray *victims; /* once it is ending the job */
};

struct hang_watch hang_watch_create(const struct run_settings *settings, const struct run_job *job);

/* Does what is due, and returns the time at which to call it again. */
int64_t hang_watch_attend(struct hang_watch *watch, const struct run_job *job,
                          const struct child *child);

/* Once the command has ended. Returns whether the watch ended it; its processes are then gone. */
bool hang_watch_finish(struct hang_watch *watch);

#endif
