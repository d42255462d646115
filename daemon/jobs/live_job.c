#include "daemon/jobs/live_job.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "daemon/jobs/checkpoints.h"
#include "daemon/jobs/jobs.h"
#include "daemon/jobs/relay_hooks.h"
#include "daemon/jobs/scoring.h"
#include "daemon/jobs/sources.h"
#include "lib/clock/now.h"
#include "lib/spool/writer.h"
#include "lib/store/catalog.h"

/* Daemons may share a state directory. A file system with no locks lets everyone pass. */
static bool claim(const char *dir, int *fd, struct error *err)
{
    *fd = open(dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (*fd < 0 || flock(*fd, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
        return true;
    close(*fd);
    return error_set(err, ERROR_FAILED, "another job is being written to %s", dir);
}

struct live_job *live_job_create(struct daemon *daemon, struct job *job, struct error *err)
{
    int claim_fd;
    g_autofree char *dir = catalog_store_dir(daemon->state_dir, job);
    if (!claim(dir, &claim_fd, err)) {
        job_destroy(job);
        return NULL;
    }
    struct live_job *live = g_new(struct live_job, 1);
    *live = (struct live_job){
        .daemon = daemon,
        .job = job,
        .sources = g_ptr_array_new(),
        .came_running = job->state == JOB_RUNNING,
        .claim_fd = claim_fd,
    };
    checkpoints_open(live);
    job->saved_ns = 0;
    job->epoch_ns = job->epoch_ns ? job->epoch_ns : now_epoch_ns();
    job->revision++;
    daemon->relay->open(live);
    return live;
}

void live_job_destroy(struct live_job *live)
{
    live->daemon->relay->close(live);
    archiver_forget(live);
    batch_forget(live);
    scoring_forget(live);
    checkpoints_close(live);
    if (live->claim_fd >= 0)
        close(live->claim_fd);
    g_bytes_unref(live->latest_order.bytes);
    g_ptr_array_unref(live->sources);
    job_destroy(live->job);
    g_free(live);
}

bool live_job_warn(struct live_job *live, const char *text)
{
    const guint before = live->job->warnings->len;
    job_warn(live->job, text);
    if (live->job->warnings->len == before)
        return false;
    live_job_changed(live);
    return true;
}

void live_job_count_spool(struct live_job *live, const struct spool_counts *counts)
{
    struct job *job = live->job;
    job->spool_events = counts->events;
    job->spool_given_up = counts->given_up;
    job->spool_bytes = counts->bytes;
    job->revision++;
    live_job_changed(live);
}

void live_job_settle(struct live_job *live)
{
    enum job_state before = live->job->state;
    job_settle(live->job);
    if (before == JOB_RUNNING && live->job->state != JOB_RUNNING &&
        live->daemon->relay->holds(live))
        live->job->state = JOB_RUNNING;
    live->daemon->relay->note_change(live);
    if (live->job->state != JOB_RUNNING)
        scoring_finish(live);
    if (live->job->state != before || !live->is_listed)
        live_job_store(live, NULL, NULL);
    else
        live_job_changed(live);
    jobs_review(live->daemon->jobs);
}

struct job *live_job_snapshot(struct live_job *live)
{
    batch_release(live);
    sources_stamp_runners(live);
    sources_notice_halts(live);
    if (live->listed_state == JOB_RUNNING)
        live->daemon->relay->stamp_clocks(live);
    return job_snapshot(live->job);
}
