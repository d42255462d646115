/* How a job's state follows from the endings of its processes. */
#include "lib/model/job.h"

#include <signal.h>

#include "lib/base/enum_names.h"
#include "lib/wire/procfs.h"

/* A daemon writes every second, but a network file system shows it late, and clocks differ. */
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

/* A process that vanished did so at some time before its next report was due. Taking the latest
 * puts a crash before the kills that the launcher answers it with. */
static int64_t end_ns(const struct process *process)
{
    return process->latest_ns + (process->ending == WIRE_VANISHED ? 2 * process->slice_ns : 0);
}

/* Forked workers do not count: it is usual for their parent to end them with a signal. */
static const struct process *first_to_end_badly(const GPtrArray *processes)
{
    const struct process *first = NULL;
    for (guint i = 0; i < processes->len; i++) {
        const struct process *process = processes->pdata[i];
        if (!process->parent_id && outcome(process) != JOB_FINISHED &&
            (!first || end_ns(process) < end_ns(first)))
            first = process;
    }
    return first;
}

static enum job_state state_of(const struct job *job)
{
    g_autoptr(GPtrArray) closed_runners = g_ptr_array_new();
    bool runner_vanished = false;
    for (guint i = 0; i < job->processes->len; i++) {
        struct process *process = job->processes->pdata[i];
        if (process->ending == WIRE_RUNNING)
            return JOB_RUNNING;
        if (process->is_runner && process->ending == WIRE_VANISHED)
            runner_vanished = true;
        else if (process->is_runner)
            g_ptr_array_add(closed_runners, process);
    }
    const struct process *bad_runner = first_to_end_badly(closed_runners);
    if (closed_runners->len && !bad_runner && !runner_vanished)
        return JOB_FINISHED;

    g_autoptr(GPtrArray) measured = job_measured(job);
    const struct process *bad = first_to_end_badly(measured);
    if (bad || bad_runner)
        return outcome(bad ? bad : bad_runner);
    return measured->len ? JOB_FINISHED : JOB_KILLED;
}

void job_settle(struct job *job)
{
    enum job_state state = job->state == JOB_IMPORTED ? JOB_IMPORTED : state_of(job);
    job->revision += state != job->state;
    job->state = state;
}

void job_notice_deaths(struct job *job)
{
    /* A copy made of a running job has no token. Its processes may since have ended in any way. */
    if (job->state != JOB_RUNNING || !job->token[0])
        return;
    bool stale = job->saved_ns < g_get_real_time() * 1000 - STALE_AFTER_NS;
    bool is_local = strcmp(job->host, g_get_host_name()) == 0;
    for (guint i = 0; i < job->processes->len; i++) {
        const struct process *process = job->processes->pdata[i];
        if (process->ending == WIRE_RUNNING &&
            (is_local ? !procfs_alive(process->pid, process->birth) : stale))
            job_edit_process(job, i)->ending = WIRE_VANISHED;
    }
    job_settle(job);
    if (job->state == JOB_RUNNING)
        job_warn(job, "no daemon here serves this job, so the figures are the last ones saved");
}

const char *job_state_name(enum job_state state)
{
    return state_names[state];
}

enum job_state job_state_named(const char *name)
{
    return ENUM_NAMED(state_names, name, JOB_KILLED);
}
