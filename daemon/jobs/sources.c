#include "daemon/jobs/sources.h"

#include "daemon/jobs/jobs.h"
#include "daemon/jobs/pending.h"
#include "daemon/jobs/scoring.h"
#include "daemon/jobs/watch.h"
#include "lib/base/cpu.h"
#include "lib/model/hosts.h"
#include "lib/wire/procfs.h"

#define PROCESSES_PER_JOB_MAX 100000
#define OVERDUE_NS INT64_C(500000000)

struct sources {
    GHashTable *by_identity;
};

static guint identity_hash(const void *key)
{
    const struct source *source = key;
    return (guint)(source->id ^ source->id >> 32) ^ source->uid;
}

static gboolean identity_equal(const void *left, const void *right)
{
    const struct source *a = left, *b = right;
    return a->id == b->id && a->uid == b->uid;
}

struct sources *sources_create(void)
{
    struct sources *sources = g_new(struct sources, 1);
    sources->by_identity = g_hash_table_new(identity_hash, identity_equal);
    return sources;
}

void sources_destroy(struct sources *sources)
{
    g_hash_table_unref(sources->by_identity);
    g_free(sources);
}

struct source *sources_find(struct sources *sources, uid_t uid, uint64_t id)
{
    const struct source wanted = {.uid = uid, .id = id};
    return g_hash_table_lookup(sources->by_identity, &wanted);
}

static void on_death(void *data)
{
    struct source *source = data;
    g_clear_pointer(&source->watch, watch_destroy);
    jobs_catch_up(source->live->daemon);
    pending_collect_process(source->live->daemon->pending, source->id);
    if (source_process(source)->ending == WIRE_RUNNING)
        source_end(source, WIRE_VANISHED, 0);
}

/* A process in a pid namespace that is hidden from the daemon has pid 0, and cannot be watched. */
static void update_watch(struct source *source)
{
    const struct process *process = source_process(source);
    if (process->ending != WIRE_RUNNING)
        g_clear_pointer(&source->watch, watch_destroy);
    else if (!source->watch && process->pid > 0 && !source->is_remote)
        source->watch = watch_create(source->live->daemon->base, process->pid, process->birth,
                                     on_death, source);
}

static struct source *enrol(struct sources *sources, struct live_job *live, uint32_t index)
{
    const struct process *process = live->job->processes->pdata[index];
    struct source *source = g_new(struct source, 1);
    *source = (struct source){.live = live,
                              .index = index,
                              .uid = live->job->uid,
                              .id = process->id,
                              .own_pid = process->pid,
                              .is_remote = process->host != live->job->host &&
                                           job_host(live->job, process->host)};
    g_ptr_array_add(live->sources, source);
    g_hash_table_add(sources->by_identity, source);
    return source;
}

static bool has_room(struct live_job *live, struct error *err)
{
    if (live->job->processes->len < PROCESSES_PER_JOB_MAX)
        return true;
    error_set(
        err, ERROR_LIMIT,
        "a job may have %d processes at one daemon, and later ones are missing from its figures",
        PROCESSES_PER_JOB_MAX);
    live_job_warn(live, err->message);
    return false;
}

struct source *sources_add_remote(struct sources *sources, struct live_job *live,
                                  struct process *process, struct error *err)
{
    return has_room(live, err)
               ? enrol(sources, live, job_add_process(live->job, process_ref(process)))
               : NULL;
}

struct source *sources_add(struct sources *sources, struct live_job *live, uint64_t id, pid_t pid,
                           struct error *err)
{
    if (!has_room(live, err))
        return NULL;
    struct procfs_stat stat = {0};
    if (pid > 0)
        procfs_stat(pid, &stat);
    struct process *process = process_create(id);
    process->host = live->job->host;
    process->cpu = job_text(live->job, cpu_description());
    process->pid = pid;
    process->birth = stat.birth;
    return enrol(sources, live, job_add_process(live->job, process));
}

void sources_adopt(struct sources *sources, struct live_job *live)
{
    for (guint i = 0; i < live->job->processes->len; i++)
        update_watch(enrol(sources, live, i));
}

void sources_bury(struct live_job *live)
{
    for (guint i = 0; i < live->sources->len; i++) {
        struct source *source = live->sources->pdata[i];
        if (source->watch && !watch_is_alive(source->watch))
            on_death(source);
    }
}

void sources_forget(struct sources *sources, struct live_job *live)
{
    for (guint i = 0; i < live->sources->len; i++) {
        struct source *source = live->sources->pdata[i];
        if (g_hash_table_lookup(sources->by_identity, source) == source)
            g_hash_table_remove(sources->by_identity, source);
        watch_destroy(source->watch);
        if (source->names)
            g_array_unref(source->names);
        g_bytes_unref(source->orders.route);
        g_free(source);
    }
    g_ptr_array_set_size(live->sources, 0);
}

void sources_stamp_runners(struct live_job *live)
{
    for (guint i = 0; i < live->sources->len; i++) {
        const struct source *source = live->sources->pdata[i];
        if (source_process(source)->is_runner && watch_is_alive(source->watch)) {
            struct process *runner = job_edit_process(live->job, source->index);
            runner->latest_ns = MAX(runner->latest_ns, job_now_ns(live->job));
        }
    }
}

void sources_notice_halts(struct live_job *live)
{
    const int64_t now_ns = job_now_ns(live->job);
    for (guint i = 0; i < live->sources->len; i++) {
        const struct source *source = live->sources->pdata[i];
        const struct process *process = source_process(source);
        struct procfs_stat stat;
        if (process->is_runner || now_ns - process->latest_ns - OVERDUE_NS < process->slice_ns ||
            !watch_is_alive(source->watch) || !procfs_stat(process->pid, &stat))
            continue;
        const enum halt halt = stat.state == 'T'   ? HALT_SIGNAL
                               : stat.state == 't' ? HALT_DEBUGGER
                                                   : HALT_NONE;
        if (halt != process->halt)
            job_edit_process(live->job, source->index)->halt = halt;
    }
}

void source_settle(struct source *source)
{
    update_watch(source);
    live_job_settle(source->live);
}

void source_end(struct source *source, enum wire_ending ending, int status)
{
    batch_leave(source);
    struct process *process = job_edit_process(source->live->job, source->index);
    process->ending = ending;
    process->status = status;
    scoring_take_ending(source->live, source->index);
    source_settle(source);
}
