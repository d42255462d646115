#include "daemon/relay/stragglers.h"

#include "daemon/jobs/sources.h"
#include "lib/model/hosts.h"

/* How long a job waits for lost hosts: once its `perfctl run` has seen the command end, once a rank
 * elsewhere has ended, and when it may well be running on behind a broken network. */
#define AFTER_RUNNER_MS 2000
#define AFTER_RANK_MS 10000
#define AFTER_NOTHING_MS 600000

void stragglers_adopt(struct live_job *live)
{
    for (guint i = 0; i < live->sources->len; i++) {
        struct source *source = live->sources->pdata[i];
        const struct process *process = source_process(source);
        const struct host *host = source->is_remote ? job_host(live->job, process->host) : NULL;
        if (host && process_is_lost(live->job, process))
            source->lost_ns = host->lost_ns;
        else if (host && process->ending == WIRE_RUNNING)
            source->lost_ns = process->latest_ns;
    }
}

void stragglers_mark_hosts(struct live_job *live)
{
    struct job *job = live->job;
    g_autoptr(GHashTable) lost = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < live->sources->len; i++) {
        struct source *source = live->sources->pdata[i];
        if (!source->lost_ns)
            continue;
        void *name = (void *)source_process(source)->host;
        const int64_t *latest_ns = g_hash_table_lookup(lost, name);
        if (!latest_ns || *latest_ns < source->lost_ns)
            g_hash_table_insert(lost, name, &source->lost_ns);
    }
    for (guint i = 0; i < job->hosts->len; i++) {
        const struct host *host = job_host_at(job, i);
        const int64_t *lost_ns = g_hash_table_lookup(lost, host->name);
        if (host->lost_ns != (lost_ns ? *lost_ns : 0))
            job_edit_host(job, host->name)->lost_ns = lost_ns ? *lost_ns : 0;
    }
}

bool stragglers_are_alone(const struct live_job *live)
{
    bool has_any = false;
    for (guint i = 0; i < live->sources->len; i++) {
        const struct source *source = live->sources->pdata[i];
        if (source_process(source)->ending != WIRE_RUNNING)
            continue;
        if (!source->lost_ns)
            return false;
        has_any = true;
    }
    return has_any;
}

/* Below the root, the rest of the job is not known. */
static int64_t patience_ms(const struct live_job *live)
{
    const struct process *runner = job_deciding_runner(live->job);
    if (live->outflow)
        return AFTER_NOTHING_MS;
    if (runner && runner->ending != WIRE_RUNNING && runner->ending != WIRE_VANISHED)
        return AFTER_RUNNER_MS;
    for (guint i = 0; i < live->job->processes->len; i++) {
        const struct process *process = live->job->processes->pdata[i];
        if (process->ending != WIRE_RUNNING && process->uses_mpi && !process->parent_id)
            return AFTER_RANK_MS;
    }
    return AFTER_NOTHING_MS;
}

bool stragglers_give_up(struct live_job *live, int64_t alone_ms)
{
    if (alone_ms < patience_ms(live))
        return false;
    for (guint i = 0; i < live->job->processes->len; i++)
        if (((const struct process *)live->job->processes->pdata[i])->ending == WIRE_RUNNING)
            job_edit_process(live->job, i)->ending = WIRE_VANISHED;
    return true;
}

static void destroy_set(void *set)
{
    g_hash_table_unref(set);
}

bool stragglers_are_unheard(const struct job *job)
{
    g_autoptr(GHashTable) steps = g_hash_table_new_full(NULL, NULL, NULL, destroy_set);
    for (guint i = 0; i < job->processes->len; i++) {
        const struct process *process = job->processes->pdata[i];
        if (process->is_runner || process->rank == NO_RANK)
            continue;
        if (!g_hash_table_contains(steps, process->step))
            g_hash_table_insert(steps, (void *)process->step, g_hash_table_new(NULL, NULL));
        g_hash_table_add(g_hash_table_lookup(steps, process->step), GINT_TO_POINTER(process->rank));
    }
    for (guint i = 0; i < job->processes->len; i++) {
        const struct process *process = job->processes->pdata[i];
        GHashTable *ranks = g_hash_table_lookup(steps, process->step);
        if (ranks && (int64_t)g_hash_table_size(ranks) < process->size)
            return true;
    }
    return false;
}
