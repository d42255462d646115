/* A job in the daemon's memory, and the checkpoints that keep its store up to date. */
#ifndef PERFD_DAEMON_JOBS_LIVE_JOB_H
#define PERFD_DAEMON_JOBS_LIVE_JOB_H

#include "daemon/base/state.h"
#include "daemon/jobs/archiver.h"
#include "daemon/jobs/checkpoint_pace.h"
#include "lib/base/error.h"
#include "lib/model/job.h"

#define UNSAVED_WARNING "the latest results are only in the daemon's memory: "

/* `stored` is false when the write failed; it will be tried again. */
typedef void (*stored_callback)(void *context, bool stored);

struct order_message {
    unsigned type;
    uint32_t order;
    GBytes *bytes;
};

struct live_job {
    struct daemon *daemon;
    struct job *job;
    GPtrArray *sources; /* struct source, by the index of its process; sources.c fills it */
    GPtrArray *files;   /* paths to remove once all that was read so far is stored */
    struct order_message latest_order; /* orders.c's */
    struct batch *batch;               /* batch.c's */
    struct archive_book archive;       /* archiver.c's */
    struct scoring *scoring;           /* scoring.c's, as are the next two */
    struct model *model;               /* until the scoring has begun */
    bool has_model;
    unsigned closings;       /* requests of request_close.c that still point here */
    bool came_running;       /* and was not taken up after its end */
    struct outflow *outflow; /* this and the next two are those of relay/; each may be NULL */
    struct replica *replica;
    struct job_port *port;

    int claim_fd;

    /* The rest is checkpoints.c's. */
    struct store *store;
    uint64_t stored_revision; /* of the last checkpoint, as is the next */
    int64_t stored_us;
    int64_t written_us; /* the same, or when the journal was */
    bool awaits_batch;
    struct checkpoint_pace pace;
    enum job_state listed_state;
    bool is_listed;
    bool is_writing;
    unsigned failures;
    GArray *waiters;
    struct event *checkpoint_timer;
};

/* Takes `job`, also when it fails: another daemon is then writing to its directory. */
struct live_job *live_job_create(struct daemon *daemon, struct job *job, struct error *err);

/* Nothing may be writing it. */
void live_job_destroy(struct live_job *live);

/* The model has been edited: write it within a second, or later in a large job. */
void live_job_changed(struct live_job *live);

/* Returns whether the warning is new. */
bool live_job_warn(struct live_job *live, const char *text);

struct spool_counts;

/* Its spool has grown, or been trimmed. */
void live_job_count_spool(struct live_job *live, const struct spool_counts *counts);

/* A process has begun or ended: settle the job's state, and checkpoint at once if that changed. */
void live_job_settle(struct live_job *live);

/* Checkpoint at once, and call back when the job as it is now has been written. */
void live_job_store(struct live_job *live, stored_callback callback, void *context);

/* Whether a write of `revision` or a later one has succeeded, or writes are failing. */
bool live_job_has_tried(const struct live_job *live, uint64_t revision);

/* Whether the store lacks something, and there is still hope of writing it. */
bool live_job_is_unsaved(const struct live_job *live);

/* A snapshot for an answer or a checkpoint. */
struct job *live_job_snapshot(struct live_job *live);

#endif
