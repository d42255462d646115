/* The processes that feed the jobs in memory: which is which, and whether it still lives. */
#ifndef PERFD_DAEMON_JOBS_SOURCES_H
#define PERFD_DAEMON_JOBS_SOURCES_H

#include "daemon/jobs/batch.h"
#include "daemon/jobs/live_job.h"
#include "daemon/jobs/orders.h"

struct source {
    struct live_job *live;
    uint32_t index; /* of its process in the job */
    uid_t uid;
    uint64_t id;
    pid_t own_pid; /* as it sees itself, which differs in a container */
    GArray *names; /* see apply.h; NULL until this daemon has had a full report */
    struct watch *watch;
    struct order_book orders;
    struct held_reports held;

    bool is_remote;        /* then nothing about it is looked up on this host */
    struct inflow *inflow; /* by which a remote one comes, or NULL */
    int64_t lost_ns;       /* since when that is cut off, or 0 */
    int64_t slice_ns;      /* its own, which its totals may come less often than; else 0 */
};

struct sources *sources_create(void);

/* Every job must have been forgotten. */
void sources_destroy(struct sources *sources);

struct source *sources_find(struct sources *sources, uid_t uid, uint64_t id);

/* Add a running process on this host to a job. `pid` is the kernel's word. NULL past the limit. */
struct source *sources_add(struct sources *sources, struct live_job *live, uint64_t id, pid_t pid,
                           struct error *err);

/* The same for one on another host, to which it takes a reference. */
struct source *sources_add_remote(struct sources *sources, struct live_job *live,
                                  struct process *process, struct error *err);

/* For a job read from disk, and for one that leaves memory. */
void sources_adopt(struct sources *sources, struct live_job *live);
void sources_forget(struct sources *sources, struct live_job *live);

/* End at once those that were found dead, where nothing of theirs can still be on its way. */
void sources_bury(struct live_job *live);

/* Runners send no reports: note that those of this job that live do so now. */
void sources_stamp_runners(struct live_job *live);

/* A stopped process cannot say so itself. */
void sources_notice_halts(struct live_job *live);

/* Call when the process is new, or its ending has changed. */
void source_settle(struct source *source);

/* End a process that runs. */
void source_end(struct source *source, enum wire_ending ending, int status);

static inline const struct process *source_process(const struct source *source)
{
    return source->live->job->processes->pdata[source->index];
}

static inline int64_t source_slice_ns(const struct source *source)
{
    return source->slice_ns ? source->slice_ns : source_process(source)->slice_ns;
}

#endif
