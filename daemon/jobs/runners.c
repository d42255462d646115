#include "daemon/jobs/runners.h"

#include "daemon/jobs/quotas.h"

static struct source *find(const struct live_job *live, uint64_t parent_id, pid_t pid)
{
    for (guint i = 0; live && i < live->sources->len; i++) {
        const struct process *process = source_process(live->sources->pdata[i]);
        if (process->is_runner && process->host == live->job->host &&
            process->parent_id == parent_id &&
            (parent_id || (process->pid == pid && process->ending != WIRE_VANISHED)))
            return live->sources->pdata[i];
    }
    return NULL;
}

struct source *runners_find(const struct live_job *live, pid_t pid)
{
    return find(live, 0, pid);
}

static struct source *command_of(const struct source *runner)
{
    return find(runner->live, runner->id, 0);
}

static bool has_runner(const struct job *job, bool (*matches)(const struct process *, int32_t),
                       int32_t rank)
{
    for (guint i = 0; i < job->processes->len; i++) {
        const struct process *process = job->processes->pdata[i];
        if (process->is_runner && !process->parent_id && matches(process, rank))
            return true;
    }
    return false;
}

static bool is_of_rank(const struct process *runner, int32_t rank)
{
    return runner->rank == rank;
}

static bool is_open(const struct process *runner, int32_t rank G_GNUC_UNUSED)
{
    return runner->ending == WIRE_RUNNING;
}

struct live_job *runners_job_of_launch(const struct jobs *jobs, uid_t uid, const char *launch,
                                       pid_t pid, int32_t rank)
{
    const GPtrArray *all = jobs_all(jobs);
    struct live_job *next = NULL;
    for (guint i = 0; i < all->len; i++) {
        struct live_job *live = all->pdata[i];
        if (live->job->uid != uid || !g_str_has_prefix(live->job->token, launch))
            continue;
        const struct source *own = runners_find(live, pid);
        if (own && source_process(own)->ending == WIRE_RUNNING)
            return live;
        if (has_runner(live->job, is_of_rank, rank))
            next = NULL;
        else if (!next)
            next = live;
    }
    return next;
}

static struct process *add(struct live_job *live, pid_t pid, struct source **source,
                           struct error *err)
{
    uint64_t id = (uint64_t)g_random_int() << 31 ^ g_random_int();
    *source = quota_admit_process(live->daemon, live->job->uid, err)
                  ? sources_add(live->daemon->sources, live, id | 1, pid, err)
                  : NULL;
    if (!*source)
        return NULL;
    struct process *process = job_edit_process(live->job, (*source)->index);
    process->is_runner = true;
    process->start_ns = process->latest_ns = job_now_ns(live->job);
    return process;
}

struct source *runners_enrol(struct live_job *live, pid_t pid, int32_t rank, const char *command,
                             struct error *err)
{
    struct source *runner = runners_find(live, pid);
    struct process *process = runner ? NULL : add(live, pid, &runner, err);
    if (process) {
        process->rank = rank;
        process->command = job_text(live->job, command ? command : "");
        source_settle(runner);
    }
    return runner;
}

void runners_follow_command(struct source *runner, pid_t pid)
{
    struct error err;
    struct source *command;
    struct process *process = command_of(runner) ? NULL : add(runner->live, pid, &command, &err);
    if (process) {
        process->parent_id = runner->id;
        source_settle(command);
    }
}

bool runners_close(struct source *runner, enum wire_ending ending, int status)
{
    struct source *command = command_of(runner);
    if (command)
        source_end(command, ending, status);
    struct process *process = job_edit_process(runner->live->job, runner->index);
    process->latest_ns = MAX(process->latest_ns, job_now_ns(runner->live->job));
    source_end(runner, ending, status);
    return !has_runner(runner->live->job, is_open, NO_RANK);
}
