/* How a job's state follows from the endings of its processes. */
#include "lib/model/job.h"

#include <signal.h>

#include "lib/base/enum_names.h"
#include "lib/base/host.h"
#include "lib/model/hosts.h"
#include "lib/wire/procfs.h"

/* A daemon writes every minute at least, a network file system shows it late, and clocks differ. */
#define STALE_AFTER_NS (INT64_C(120) * 1000000000)

static const char *const state_names[] = {
    [JOB_RUNNING] = "running", [JOB_FINISHED] = "finished", [JOB_FAILED] = "failed",
    [JOB_KILLED] = "killed",   [JOB_IMPORTED] = "imported",
};

static bool is_crash(int signal)
{
    return signal == SIGSEGV || signal == SIGBUS || signal == SIGFPE || signal == SIGILL ||
           signal == SIGABRT || signal == SIGTRAP || signal == SIGSYS;
}

static enum job_state outcome(const struct process *process)
{
    switch (process->ending) {
    case WIRE_RUNNING:
        return JOB_RUNNING;
    case WIRE_EXITED:
        return process->status ? JOB_FAILED : JOB_FINISHED;
    case WIRE_SIGNALLED:
        return is_crash(process->status) ? JOB_FAILED : JOB_KILLED;
    case WIRE_ABORTED:
        return JOB_FAILED;
    case WIRE_EXECED:
        return JOB_FINISHED;
    default:
        return JOB_KILLED;
    }
}

int64_t process_end_ns(const struct process *process)
{
    return process->latest_ns + (process->ending == WIRE_VANISHED ? 2 * process->slice_ns : 0);
}

static bool has_finalized(const struct process *process)
{
    for (guint i = 0; i < process->threads->len; i++) {
        const struct thread *thread = process->threads->pdata[i];
        for (guint k = 0; k < thread->nodes->len; k++)
            if (strcmp(thread_node(thread, k)->path->region->name, "MPI_Finalize") == 0)
                return true;
    }
    return false;
}

/* A launcher answers a rank that leaves without MPI_Finalize by killing the others. */
static enum job_state outcome_for_launcher(const struct process *process)
{
    bool left_early =
        process->uses_mpi && process->ending == WIRE_EXITED && !has_finalized(process);
    return left_early ? JOB_FAILED : outcome(process);
}

/* Forked workers do not count: it is usual for their parent to end them with a signal. */
static const struct process *first_to_end_badly(const GPtrArray *processes,
                                                enum job_state (*judge)(const struct process *))
{
    const struct process *first = NULL;
    for (guint i = 0; i < processes->len; i++) {
        const struct process *process = processes->pdata[i];
        if (!process->parent_id && (!first || process_end_ns(process) < process_end_ns(first)) &&
            judge(process) != JOB_FINISHED)
            first = process;
    }
    return first;
}

static int weight_of(const struct process *runner)
{
    return runner->ending == WIRE_VANISHED ? 1 : outcome(runner) == JOB_FINISHED ? 0 : 2;
}

const struct process *job_deciding_runner(const struct job *job)
{
    const struct process *best = NULL;
    for (guint i = 0; i < job->processes->len; i++) {
        const struct process *runner = job->processes->pdata[i];
        if (!runner->is_runner || runner->parent_id)
            continue;
        int lead = best ? weight_of(runner) - weight_of(best) : 1;
        if (lead > 0 || (lead == 0 && runner->latest_ns < best->latest_ns))
            best = runner;
    }
    return best;
}

/* Shells and launchers exit with 128 plus the signal that ended their child. */
static int signal_behind(const struct process *runner)
{
    if (runner->ending == WIRE_SIGNALLED)
        return runner->status;
    return runner->status > 128 && runner->status < 128 + NSIG ? runner->status - 128 : 0;
}

/* As a pool ends the workers that it has spawned, whose job then goes on. */
static bool is_dismissed_worker(const struct process *process)
{
    return process->ending == WIRE_SIGNALLED && process->status == SIGTERM && !process->uses_mpi;
}

static enum job_state state_after_failure(const struct process *runner, const GPtrArray *deciding)
{
    int signal = signal_behind(runner);
    const struct process *bad = first_to_end_badly(deciding, outcome_for_launcher);
    if (is_crash(signal))
        return JOB_FAILED;
    /* A helper program's ending, such as SIGPIPE in a pipeline, says nothing about the job. */
    if (bad && process_has_events(bad) && (signal || !is_dismissed_worker(bad)))
        return outcome_for_launcher(bad);
    return signal ? JOB_KILLED : JOB_FAILED;
}

/* Whether the job went on to a clean end after its runner had been killed. */
static bool outlived(const struct job *job, const struct process *runner)
{
    const struct process *last = runner;
    for (guint i = 0; i < job->processes->len; i++) {
        const struct process *process = job->processes->pdata[i];
        if (!process->is_runner && !process->parent_id &&
            process_end_ns(process) > process_end_ns(last))
            last = process;
    }
    return outcome(last) == JOB_FINISHED;
}

/* The measured processes and their forebears: a program may leave all its regions to its forks. */
static GPtrArray *deciding_processes(const struct job *job)
{
    GPtrArray *deciding = job_measured(job);
    g_autoptr(GHashTable) others = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 0; i < job->processes->len; i++) {
        struct process *process = job->processes->pdata[i];
        if (!process->is_runner)
            g_hash_table_insert(others, &process->id, process);
    }
    for (guint i = 0; i < deciding->len; i++)
        g_hash_table_remove(others, &((struct process *)deciding->pdata[i])->id);
    for (guint i = 0; i < deciding->len; i++) {
        void *parent;
        if (g_hash_table_steal_extended(others, &((struct process *)deciding->pdata[i])->parent_id,
                                        NULL, &parent))
            g_ptr_array_add(deciding, parent);
    }
    return deciding;
}

static enum job_state state_of(const struct job *job)
{
    for (guint i = 0; i < job->processes->len; i++)
        if (((const struct process *)job->processes->pdata[i])->ending == WIRE_RUNNING)
            return JOB_RUNNING;
    const struct process *runner = job_deciding_runner(job);
    if (runner && outcome(runner) == JOB_FINISHED)
        return JOB_FINISHED;
    g_autoptr(GPtrArray) deciding = deciding_processes(job);
    if (runner && runner->ending != WIRE_VANISHED)
        return state_after_failure(runner, deciding);
    if (first_to_end_badly(deciding, outcome))
        return outcome_for_launcher(first_to_end_badly(deciding, outcome_for_launcher));
    return !runner || outlived(job, runner) ? JOB_FINISHED : JOB_KILLED;
}

void job_settle(struct job *job)
{
    enum job_state state = job->state == JOB_IMPORTED ? JOB_IMPORTED : state_of(job);
    job->revision += state != job->state;
    job->state = state;
}

/* Processes on other hosts cannot be looked at, but their launcher can. */
static void follow_runner(struct job *job)
{
    const struct process *runner = job_deciding_runner(job);
    if (!runner || job_host(job, runner->host))
        return;
    for (guint i = 0; i < job->processes->len; i++) {
        const struct process *process = job->processes->pdata[i];
        if (process->ending == WIRE_RUNNING && !job_host(job, process->host))
            return;
    }
    for (guint i = 0; i < job->processes->len; i++)
        if (((const struct process *)job->processes->pdata[i])->ending == WIRE_RUNNING)
            job_edit_process(job, i)->ending = WIRE_VANISHED;
}

void job_notice_deaths(struct job *job)
{
    /* A copy made of a running job has no token. Its processes may since have ended in any way. */
    if (job->state != JOB_RUNNING || !job->token[0])
        return;
    bool stale = job->saved_ns < g_get_real_time() * 1000 - STALE_AFTER_NS;
    bool is_local = strcmp(job->host, host_name()) == 0;
    for (guint i = 0; i < job->processes->len; i++) {
        const struct process *process = job->processes->pdata[i];
        if (process->ending == WIRE_RUNNING &&
            (is_local && !job_host(job, process->host) ? !procfs_alive(process->pid, process->birth)
                                                       : stale))
            job_edit_process(job, i)->ending = WIRE_VANISHED;
    }
    if (is_local)
        follow_runner(job);
    job_settle(job);
    if (job->state == JOB_RUNNING)
        job_warn(job, "no daemon here serves this job, so the figures are the last ones saved");
    else
        job_warn(job, "the job's end was not saved here (its daemon was killed, or the disk was "
                      "full?), so the figures are the last ones saved");
}

const char *job_state_name(enum job_state state)
{
    return state_names[state];
}

enum job_state job_state_named(const char *name)
{
    return ENUM_NAMED(state_names, name, JOB_KILLED);
}
