/* Has a child process turn a job's spool into traces.otf2 when nobody else will: after a window
 * that ended by itself, after a crash that the job outlives, and after a job whose end no `perfctl
 * run` has seen. Only a job with an experiment directory gets one, and so only a job of the
 * daemon's own user. */
#ifndef PERFD_DAEMON_JOBS_ARCHIVER_H
#define PERFD_DAEMON_JOBS_ARCHIVER_H

#include <stdbool.h>
#include <stdint.h>

/* Part of a live job; all zero at first. */
struct archive_book {
    struct archiving *work; /* under way, or NULL */
    int64_t windows_ns;     /* those that ended up to this time are seen to */
    int64_t crashes_ns;     /* the same */
    bool end_is_seen_to;
    bool runner_is_closing; /* and will write the archive if the job ends meanwhile */
};

struct live_job;

/* Call about every second while the job runs, and at its end. */
void archiver_review(struct live_job *live);

/* A child that is at work finishes alone. */
void archiver_forget(struct live_job *live);

#endif
