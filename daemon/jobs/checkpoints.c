#include "daemon/jobs/checkpoints.h"

#include <unistd.h>

#include "daemon/base/log.h"
#include "daemon/base/runtime.h"
#include "daemon/base/workers.h"
#include "daemon/jobs/batch.h"
#include "daemon/jobs/jobs.h"
#include "daemon/jobs/relay_hooks.h"
#include "lib/analysis/analysis.h"
#include "lib/store/catalog.h"
#include "lib/store/store.h"

/* Writes of an ended job that may fail before it is given up. */
#define FAILURES_MAX 60

struct waiter {
    uint64_t revision;
    stored_callback callback;
    void *context;
};

struct checkpoint {
    struct live_job *live;
    /* The worker has these to itself. */
    struct job *snapshot;
    struct store *store;
    const char *state_dir;
    uint64_t stored_revision;
    enum store_depth depth;
    struct checkpoint_pace pace;
    bool must_list;
    GPtrArray *files;
    bool stored;
    struct error error;
};

static bool has_ended(const struct job *job)
{
    return job->state != JOB_RUNNING;
}

static bool write_store(struct checkpoint *checkpoint)
{
    const struct job *job = checkpoint->snapshot;
    g_autofree char *dir = catalog_store_dir(checkpoint->state_dir, job);
    if (!checkpoint->store && !(checkpoint->store = store_open(dir, &checkpoint->error)))
        return false;
    bool written = store_write_to(checkpoint->store, job, checkpoint->depth, &checkpoint->error);
    if (has_ended(job) || !written) /* a fresh start gets past a file that was removed */
        g_clear_pointer(&checkpoint->store, store_close);
    return written;
}

static void write_checkpoint(void *task)
{
    struct checkpoint *checkpoint = task;
    checkpoint->stored = write_store(checkpoint);
    checkpoint->pace = checkpoint_pace_for(checkpoint->snapshot, checkpoint->stored_revision);
    if (checkpoint->stored && checkpoint->must_list) {
        json_auto_t *summary = analysis_summary(checkpoint->snapshot);
        checkpoint->must_list = !catalog_update(checkpoint->state_dir, checkpoint->snapshot,
                                                summary, &checkpoint->error);
    }
    for (guint i = 0; checkpoint->stored && i < checkpoint->files->len; i++)
        unlink(checkpoint->files->pdata[i]);
}

static void drop_unsaved_warning(struct job *job)
{
    for (guint i = job->warnings->len; i-- > 0;)
        if (g_str_has_prefix(job->warnings->pdata[i], UNSAVED_WARNING))
            g_ptr_array_remove_index(job->warnings, i);
}

/* Better in the state directory than nowhere. */
static void give_up_directory(struct live_job *live, const struct error *error)
{
    struct job *job = live->job;
    g_autofree char *warning = g_strdup_printf(
        "%s. The daemon has kept the results: copy them out with `perfctl save %s DIR`",
        error->message, job->id);
    job_warn(job, warning);
    job->directory = "";
}

/* Returns whether to try again at once. */
static bool note_failure(struct live_job *live, struct checkpoint *checkpoint)
{
    struct job *job = live->job;
    if (live->failures++ == 0)
        log_about(job->uid, "job %s of uid %u: %s", job->id, job->uid, checkpoint->error.message);
    g_ptr_array_extend_and_steal(live->files, g_steal_pointer(&checkpoint->files));
    if (has_ended(checkpoint->snapshot) && job->directory[0]) {
        give_up_directory(live, &checkpoint->error);
        return true;
    }
    g_autofree char *warning = g_strconcat(UNSAVED_WARNING, checkpoint->error.message, NULL);
    g_ptr_array_add(job->warnings, (void *)job_text(job, warning));
    if (!has_ended(job))
        live->failures = 1;
    return false;
}

/* The results are safe even if the list of jobs cannot be written. */
static void note_listing(struct live_job *live, const struct checkpoint *checkpoint)
{
    live->is_listed = !checkpoint->must_list;
    live->listed_state = checkpoint->snapshot->state;
    if (!live->is_listed)
        log_about(live->job->uid, "job %s of uid %u: %s", live->job->id, live->job->uid,
                  checkpoint->error.message);
}

static void call_waiters(struct live_job *live, uint64_t revision, bool stored)
{
    while (live->waiters->len) {
        const struct waiter waiter = g_array_index(live->waiters, struct waiter, 0);
        if (waiter.revision > revision)
            return;
        g_array_remove_index(live->waiters, 0);
        if (waiter.callback)
            waiter.callback(waiter.context, stored);
    }
}

static void start_checkpoint(struct live_job *live);

static void finish_checkpoint(void *task)
{
    g_autofree struct checkpoint *checkpoint = task;
    struct live_job *live = checkpoint->live;
    const struct job *written = checkpoint->snapshot;
    bool again = false;
    live->store = checkpoint->store;
    drop_unsaved_warning(live->job);
    if (checkpoint->stored) {
        live->written_us = g_get_monotonic_time();
        if (checkpoint->depth == STORE_CHECKPOINT) {
            live->stored_revision = written->revision;
            live->stored_us = live->written_us;
        }
        live->pace = checkpoint->pace;
        note_listing(live, checkpoint);
        live->failures = 0;
        g_ptr_array_unref(checkpoint->files);
    } else {
        again = note_failure(live, checkpoint);
    }
    if (!again && checkpoint->depth == STORE_CHECKPOINT)
        call_waiters(live, written->revision, checkpoint->stored);
    job_destroy(checkpoint->snapshot);

    live->is_writing = false;
    evtimer_del(live->checkpoint_timer); /* the pause counts from now */
    if (again || live->waiters->len)
        start_checkpoint(live);
    else if (live_job_is_unsaved(live) || !has_ended(live->job)) /* readers go by its age */
        live_job_changed(live);
    archiver_review(live);
    jobs_review(live->daemon->jobs);
}

/* The journal will do for a large job that only runs on. */
static enum store_depth depth_for(const struct live_job *live)
{
    const bool is_usual =
        live->store && !has_ended(live->job) && !live->waiters->len && !live->files->len;
    return is_usual && ms_since(live->stored_us) < live->pace.journal_ms ? STORE_JOURNAL
                                                                         : STORE_CHECKPOINT;
}

static void start_checkpoint(struct live_job *live)
{
    if (live->is_writing)
        return;
    live->is_writing = true;
    evtimer_del(live->checkpoint_timer);
    if (!runtime_is_intact(live->daemon->runtime))
        job_warn(live->job, "the daemon's runtime directory was removed, so processes that started "
                            "after that are missing; set PERFD_RUNTIME_DIR to one that lasts");
    const enum store_depth depth = depth_for(live);
    struct checkpoint *checkpoint = g_new(struct checkpoint, 1);
    *checkpoint = (struct checkpoint){
        .live = live,
        .snapshot = live_job_snapshot(live),
        .store = g_steal_pointer(&live->store),
        .state_dir = live->daemon->state_dir,
        .stored_revision = live->stored_revision,
        .depth = depth,
        /* Whoever lists a running job reads its store, so the entry can wait for the end. */
        .must_list = !live->is_listed || has_ended(live->job) || live->listed_state != JOB_RUNNING,
        .files = live->files,
    };
    live->files = g_ptr_array_new_with_free_func(g_free);
    drop_unsaved_warning(checkpoint->snapshot);
    workers_submit_for(live->daemon->writers, live->job->uid, write_checkpoint, finish_checkpoint,
                       checkpoint);
}

/* What has gone to a parent is in the parent's care, so the journal here is written only as often
 * as readers need to see that the job is alive. */
static bool is_in_parents_care(const struct live_job *live)
{
    return live->daemon->relay->is_streaming(live) && depth_for(live) == STORE_JOURNAL &&
           ms_since(live->written_us) < CHECKPOINT_PAUSE_MAX_MS;
}

/* A write applies the batch, and two parts of one cost more than the whole. So a write that comes
 * shortly before its end waits for that, once. */
static void on_timer(evutil_socket_t fd G_GNUC_UNUSED, short events G_GNUC_UNUSED, void *data)
{
    struct live_job *live = data;
    const int64_t batch_ms = batch_remaining_ms(live);
    live->awaits_batch = !live->awaits_batch && batch_ms && batch_ms < live->pace.pause_ms / 4;
    if (is_in_parents_care(live))
        timer_start(live->checkpoint_timer, live->pace.pause_ms);
    else if (live->awaits_batch)
        timer_start(live->checkpoint_timer, batch_ms);
    else
        start_checkpoint(live);
}

void checkpoints_open(struct live_job *live)
{
    live->files = g_ptr_array_new_with_free_func(g_free);
    live->pace.pause_ms = CHECKPOINT_PAUSE_MIN_MS;
    live->waiters = g_array_new(FALSE, FALSE, sizeof(struct waiter));
    live->checkpoint_timer = evtimer_new(live->daemon->base, on_timer, live);
}

void checkpoints_close(struct live_job *live)
{
    g_clear_pointer(&live->store, store_close);
    event_free(live->checkpoint_timer);
    g_array_unref(live->waiters);
    g_ptr_array_unref(live->files);
}

void live_job_changed(struct live_job *live)
{
    live->daemon->relay->note_change(live);
    if (!evtimer_pending(live->checkpoint_timer, NULL))
        timer_start(live->checkpoint_timer, live->pace.pause_ms);
}

void live_job_store(struct live_job *live, stored_callback callback, void *context)
{
    const struct waiter waiter = {live->job->revision, callback, context};
    g_array_append_val(live->waiters, waiter);
    start_checkpoint(live);
}

bool live_job_has_tried(const struct live_job *live, uint64_t revision)
{
    return live->stored_revision >= revision || live->failures;
}

bool live_job_is_unsaved(const struct live_job *live)
{
    bool is_behind = live->stored_revision != live->job->revision || live->files->len;
    return live->is_writing || (is_behind && live->failures < FAILURES_MAX);
}
