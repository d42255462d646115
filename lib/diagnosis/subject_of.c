/* What one process is doing. Where the signs allow two readings, it gets the more active one. */
#include "lib/analysis/core/filtered.h"
#include "lib/analysis/core/result.h"
#include "lib/diagnosis/calls.h"
#include "lib/diagnosis/survey.h"

/* How long a sign of work stands for work that goes on. */
#define WORK_LASTS_NS (3 * SETTLED_NS)
/* A loop only polls if it computes for less than this between two polls, or mostly sleeps. */
#define BETWEEN_POLLS_MAX_S 1e-6
#define SLEEPER_CPU_SHARE_MAX 0.25
#define SAMPLES_MIN 20
#define INERT_WAKEUPS_PER_S_MAX 2

struct census {
    const struct thread *blocked; /* each is the first of its kind, or NULL */
    const struct thread *poller;
    const struct thread *outside; /* in no call that blocks, and likely to make one */
    const struct thread *first;
    unsigned blocked_count;
    unsigned outside_count;
    unsigned caller_count;
    unsigned recorded_count; /* those that have ever had a call or a sample */
};

static bool has_last_polled(const struct thread *thread)
{
    const uint32_t last = thread->last_wait.node;
    return call_polls(thread_top(thread)->path->region) ||
           (last < thread->nodes->len && call_polls(thread_node(thread, last)->path->region));
}

static bool is_in_own_code(const struct thread *thread)
{
    return thread->stack->len > 1 && thread_top(thread)->path->region->kind != WIRE_OPENMP;
}

static struct census census_of(const struct process *process)
{
    struct census census = {0};
    for (guint i = process->threads->len; i-- > 0;) {
        const struct thread *thread = process->threads->pdata[i];
        const bool has_called = thread_has_called(thread, call_is_mpi);
        census.caller_count += has_called;
        census.recorded_count += thread->nodes->len > 1 || thread->spots->len;
        if (!thread_top(thread))
            continue;
        census.first = thread;
        if (thread_blocking_call(thread)) {
            census.blocked = thread;
            census.blocked_count++;
        } else if (has_called || (process->is_thread_multiple && is_in_own_code(thread))) {
            census.outside = thread;
            census.outside_count++;
            census.poller = has_last_polled(thread) ? thread : census.poller;
        }
    }
    return census;
}

static int64_t quiet_ns(const struct subject *subject, int64_t since_ns)
{
    return subject->process->latest_ns - since_ns;
}

static void conclude(struct subject *subject, enum doing doing, int64_t since_ns)
{
    subject->doing = doing;
    subject->since_ns = since_ns;
}

static double share_outside_polls(const struct use *use)
{
    if (use->samples >= SAMPLES_MIN)
        return use->samples_outside_mpi / use->samples;
    return 1 - fmin(use->polling_s / use->span_s, 1);
}

static bool only_polls(struct subject *subject)
{
    const struct activity *activity = &subject->activity;
    const struct use *use = &activity->recent;
    if (!(use->polls > 0) || quiet_ns(subject, activity->output_ns) < SETTLED_NS)
        return false;
    if (use->cpu_s < SLEEPER_CPU_SHARE_MAX * (use->span_s - use->queued_s))
        return use->polls > 1 && quiet_ns(subject, activity->poll_ns) < 2 * SETTLED_NS;
    const double outside = share_outside_polls(use);
    const bool is_tight = use->cpu_s * outside / use->polls < BETWEEN_POLLS_MAX_S &&
                          quiet_ns(subject, activity->poll_ns) < SETTLED_NS / 2;
    subject->is_inert = is_tight && outside < 0.5;
    return is_tight;
}

static void judge_outside(struct subject *subject)
{
    const struct activity *activity = &subject->activity;
    const int64_t work_ns = MAX(activity->output_ns, activity->region_ns);
    const int64_t life_ns = MAX(work_ns, MAX(activity->cpu_ns, activity->poll_ns));
    if (only_polls(subject))
        conclude(subject, DOING_POLLING, activity->output_ns);
    else if (work_ns > activity->mpi_ns && quiet_ns(subject, work_ns) < WORK_LASTS_NS)
        conclude(subject, DOING_WORKING, activity->mpi_ns);
    else if (quiet_ns(subject, life_ns) < SETTLED_NS)
        conclude(subject, DOING_BUSY, work_ns);
    else
        conclude(subject, DOING_ASLEEP, life_ns);
    if (subject->doing == DOING_ASLEEP)
        subject->is_inert =
            activity->recent.wakeups <= INERT_WAKEUPS_PER_S_MAX * activity->recent.span_s;
}

/* A thread that waits in MPI uses at most one CPU, so what is beyond that is another thread's. */
static int64_t other_threads_ns(const struct subject *subject, const struct census *census)
{
    const struct activity *activity = &subject->activity;
    const struct use *use = &activity->recent;
    if (use->cpu_s + use->queued_s > (census->blocked_count + 0.5) * use->span_s)
        return subject->process->latest_ns;
    return MAX(activity->region_ns, MAX(activity->sample_ns, activity->poll_ns));
}

static void judge_blocked(struct subject *subject, const struct census *census, bool has_threads)
{
    const int64_t life_ns =
        MAX(subject->activity.output_ns, has_threads ? other_threads_ns(subject, census) : 0);
    if (has_threads && only_polls(subject))
        conclude(subject, DOING_POLLING, subject->activity.output_ns);
    else if (quiet_ns(subject, life_ns) < SETTLED_NS)
        conclude(subject, DOING_WORKING, subject->activity.mpi_ns);
    else
        conclude(subject, DOING_BLOCKED, life_ns);
    subject->is_inert = subject->doing == DOING_BLOCKED;
}

static bool is_sampled(const struct process *process)
{
    for (guint i = 0; i < process->threads->len; i++)
        if (((const struct thread *)process->threads->pdata[i])->spots->len)
            return true;
    return false;
}

/* Only samples can tell another thread's work from the spinning of one that waits. */
static bool sleepers_lie_still(const struct subject *subject)
{
    const struct use *use = &subject->activity.recent;
    return subject->doing == DOING_BLOCKED && is_sampled(subject->process) &&
           use->samples_outside_mpi == 0 && use->wakeups <= INERT_WAKEUPS_PER_S_MAX * use->span_s;
}

/* A thread that sleeps may be what the others wait for, unless only they can wake it. */
static void notice_sleepers(struct subject *subject, const struct census *census)
{
    const struct process *process = subject->process;
    const bool polls = subject->doing == DOING_POLLING;
    if (polls && census->poller)
        subject->thread = census->poller;
    subject->has_sleepers =
        !process->is_parked &&
        (census->outside_count > polls || (process->is_thread_multiple && process->has_bystanders));
    subject->is_inert &= !subject->has_sleepers || sleepers_lie_still(subject);
}

/* The entry of a timed call is known exactly, however coarse the slices are. */
static int64_t entered_ns(const struct process *process, const struct thread *thread)
{
    const struct node *call = thread_blocking_call(thread);
    const double open_ns = (double)call->open_ticks * process->seconds_per_tick * 1e9;
    if (node_is_estimated(call) || !(open_ns > 0))
        return 0;
    return process->latest_ns - (int64_t)fmin(open_ns, (double)process->latest_ns);
}

static struct activity activity_in_call(const struct process *process, int64_t entry_ns)
{
    struct activity activity = activity_of(process, true);
    activity.output_ns = activity.output_ns > activity.mpi_ns ? activity.output_ns : 0;
    activity.output_ns = MAX(activity.output_ns, entry_ns);
    activity.mpi_ns = entry_ns;
    return activity;
}

static bool is_gone(const struct scope *scope, const struct subject *subject)
{
    const enum wire_ending ending = subject->process->ending;
    if (scope->job->state == JOB_RUNNING)
        return ending != WIRE_RUNNING;
    return ending != WIRE_SIGNALLED && ending != WIRE_VANISHED && !subject_waits(subject);
}

struct subject subject_of(const struct scope *scope, const struct process *process)
{
    const struct census census = census_of(process);
    const bool has_threads = process->is_thread_multiple || census.caller_count > 1;
    const int64_t entry_ns = census.blocked && (!has_threads || census.recorded_count == 1)
                                 ? entered_ns(process, census.blocked)
                                 : 0;
    struct subject subject = {
        .process = process,
        .thread = census.blocked   ? census.blocked
                  : census.outside ? census.outside
                                   : census.first,
        .activity = entry_ns ? activity_in_call(process, entry_ns) : activity_of(process, false),
    };
    if (quiet_ns(&subject, subject.activity.mpi_ns) < SETTLED_NS)
        conclude(&subject, DOING_MOVING, subject.activity.mpi_ns);
    else if ((!census.blocked || has_threads) && filtered_hides_mpi(scope, process))
        conclude(&subject, DOING_HIDDEN, process->latest_ns);
    else if (census.blocked)
        judge_blocked(&subject, &census, has_threads);
    else
        judge_outside(&subject);
    if (has_threads && subject_waits(&subject))
        notice_sleepers(&subject, &census);
    if (is_gone(scope, &subject))
        conclude(&subject, DOING_ENDED, process->latest_ns);
    return subject;
}
