#include "daemon/pruning/pruner.h"

#include "daemon/base/workers.h"
#include "daemon/jobs/jobs.h"
#include "daemon/jobs/quotas.h"
#include "daemon/link/link.h"
#include "daemon/pruning/retention.h"
#include "daemon/relay/unsent.h"
#include "lib/analysis/analysis.h"

struct task {
    struct daemon *daemon;
    struct shelf shelf;
    struct prune_rules rules;
    bool is_dry_run;
    pruned_callback callback;
    void *context;
    bool has_more;
    struct pruning *pruning;
};

static void plan(void *data)
{
    struct task *task = data;
    task->pruning = pruning_plan(task->shelf, &task->rules, analysis_summary);
}

static void step(void *data)
{
    struct task *task = data;
    task->has_more = pruning_step(task->pruning);
}

static void finish(void *data)
{
    g_autofree struct task *task = data;
    task->callback(task->context, task->pruning);
    pruning_destroy(task->pruning);
}

/* Back to the end of the queue each time, so that a long pruning holds up no other. */
static void go_on(void *data)
{
    struct task *task = data;
    if (task->has_more && !task->daemon->is_stopping) {
        workers_submit_for(task->daemon->pruners, task->shelf.uid, step, go_on, task);
        return;
    }
    pruning_end(task->pruning);
    if (task->pruning->bytes)
        quota_forget_disk(task->daemon, task->shelf.uid);
    retention_note_pruning(task->daemon->retention, task->pruning);
    finish(task);
}

/* Until the parent has stored a job, the copy here is the only one. */
static void keep_unsent(const struct task *task)
{
    g_autoptr(GArray) ids = unsent_ids(task->daemon, task->shelf.uid);
    for (guint i = 0; i < ids->len; i++)
        pruning_keep(task->pruning, g_array_index(ids, uint64_t, i));
}

static void check_with_memory(void *data)
{
    struct task *task = data;
    if (!task->rules.ids && link_has_parent(task->daemon->link))
        keep_unsent(task);
    const GPtrArray *jobs = jobs_all(task->daemon->jobs);
    for (guint i = jobs->len; i-- > 0;) {
        struct live_job *live = jobs->pdata[i];
        const uint64_t id = shelf_parse_id(live->job->id);
        if (live->job->uid != task->shelf.uid)
            continue;
        if (jobs_is_busy(live))
            pruning_spare(task->pruning, id);
        else if (!task->is_dry_run && pruning_dooms(task->pruning, id))
            jobs_let_go(task->daemon->jobs, live);
    }
    if (task->is_dry_run)
        finish(task);
    else
        go_on(task);
}

void pruner_submit(struct daemon *daemon, uid_t uid, const struct prune_rules *rules,
                   bool is_dry_run, pruned_callback callback, void *context)
{
    struct task *task = g_new(struct task, 1);
    *task = (struct task){.daemon = daemon,
                          .shelf = {daemon->state_dir, uid},
                          .rules = *rules,
                          .is_dry_run = is_dry_run,
                          .callback = callback,
                          .context = context,
                          .has_more = true};
    workers_submit_for(daemon->pruners, uid, plan, check_with_memory, task);
}
