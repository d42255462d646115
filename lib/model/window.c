/* A job as seen over its last seconds. */
#include "lib/base/compare.h"
#include "lib/model/history.h"
#include "lib/model/hosts.h"

static void zero_thread(struct thread *thread)
{
    for (guint i = 0; i < thread->nodes->len; i++) {
        struct node *node = thread_node(thread, i);
        node->calls = node->timed_calls = 0;
        node->closed_ticks = node->open_ticks = node->max_ticks = 0;
        node->min_ticks = UINT64_MAX;
    }
    for (guint i = 0; i < thread->values->len; i++) {
        struct value *value = &g_array_index(thread->values, struct value, i);
        value->amount = 0;
        value->read_ticks = 0;
        value->is_counter |= value->is_stated; /* one from another run was never read in a window */
        value->is_stated = false;
    }
    for (guint i = 0; i < thread->spots->len; i++)
        thread_spot(thread, i)->samples = thread_spot(thread, i)->cpu_ns = 0;
    g_array_set_size(thread->pairs, 0);
}

static void zero_process(struct process *process)
{
    for (guint i = 0; i < process->threads->len; i++)
        zero_thread(process->threads->pdata[i]);
    for (guint i = 0; i < process->counters->len; i++) {
        struct counter *counter = &g_array_index(process->counters, struct counter, i);
        counter->samples = counter->counted_ns = 0;
        counter->sum = 0;
        if (counter->kind == WIRE_CUMULATIVE || counter->kind == WIRE_CHOSEN)
            counter->value = 0;
    }
    for (guint i = 0; i < process->filtered->len; i++) {
        struct filtered_name *name = &g_array_index(process->filtered, struct filtered_name, i);
        name->is_past = name->calls > 0;
        name->calls = 0;
    }
}

static uint64_t at_least_zero(int64_t value)
{
    return value > 0 ? (uint64_t)value : 0;
}

static void set_counter(struct process *process, const struct change *change)
{
    if (change->index >= process->counters->len)
        return;
    struct counter *counter = &g_array_index(process->counters, struct counter, change->index);
    if (change->type == CHANGE_COUNTER) {
        counter->value = change->amount;
        counter->counted_ns = at_least_zero(change->count);
    } else {
        counter->samples = at_least_zero(change->count);
        counter->sum = change->amount;
    }
}

static void set_node(struct node *node, const struct node *whole_run, const struct change *change)
{
    node->calls = at_least_zero(change->count);
    node->closed_ticks = at_least_zero(change->total);
    node->was_thinned = node_is_estimated(whole_run);
    node->timed_calls = node->calls;
    if (node->was_thinned) /* slices do not say how many were timed: take the whole run's share */
        node->timed_calls = (uint64_t)((double)node->calls * (double)whole_run->timed_calls /
                                       (double)whole_run->calls);
}

static int compare_index(const void *name, const void *index)
{
    uint32_t a = ((const struct filtered_name *)name)->index, b = *(const uint32_t *)index;
    return COMPARE(a, b);
}

static void set_filtered(struct process *process, const struct change *change)
{
    guint at;
    if (!g_array_binary_search(process->filtered, &change->index, compare_index, &at))
        return;
    struct filtered_name *name = &g_array_index(process->filtered, struct filtered_name, at);
    name->calls = at_least_zero(change->count);
    name->is_past = false;
}

static void set_in_thread(struct thread *thread, const struct thread *whole_run,
                          const GPtrArray *metrics, const struct change *change)
{
    bool names_node = change->index < thread->nodes->len;
    if (change->type == CHANGE_NODE && names_node)
        set_node(thread_node(thread, change->index), thread_node(whole_run, change->index), change);
    if (change->type == CHANGE_VALUE && names_node && change->metric < metrics->len) {
        struct value *value = thread_value(thread, change->index, metrics->pdata[change->metric]);
        value->amount = change->amount;
        value->read_ticks = at_least_zero(change->count);
    }
    if (change->type == CHANGE_SPOT && change->index < thread->spots->len) {
        thread_spot(thread, change->index)->samples = at_least_zero(change->count);
        thread_spot(thread, change->index)->cpu_ns = at_least_zero(change->total);
    }
    if (change->type == CHANGE_PAIR && change->index <= INT32_MAX) {
        struct pair *pair = thread_pair(thread, (int32_t)change->index);
        pair->messages = at_least_zero(change->count);
        pair->bytes = at_least_zero(change->total);
    }
}

struct span {
    int64_t start_ns;
    int64_t end_ns;
};

struct run {
    guint first;
    guint end;
};

static int64_t middle_of(const struct slice *slice)
{
    return slice->start_ns / 2 + slice->end_ns / 2;
}

/* The slices between the boundaries nearest to the ends of `wanted`. Widens `covered` to them. */
static struct run slices_in(const struct process *process, struct span wanted, struct span *covered)
{
    guint end = process->slices->len;
    while (end && middle_of(history_at(process, end - 1)) > wanted.end_ns)
        end--;
    if (!end || history_at(process, end - 1)->end_ns <= wanted.start_ns)
        return (struct run){0};
    guint first = end - 1;
    while (first && middle_of(history_at(process, first - 1)) > wanted.start_ns)
        first--;
    covered->start_ns = MIN(covered->start_ns, history_at(process, first)->start_ns);
    covered->end_ns = MAX(covered->end_ns, history_at(process, end - 1)->end_ns);
    return (struct run){first, end};
}

static GArray *changes_in(const struct process *process, struct run run)
{
    GArray *changes = changes_create();
    guint combined = 0;
    for (guint i = run.end; i-- > run.first;) {
        changes_unpack(history_at(process, i)->changes, changes);
        if (changes->len > 4 * combined + 4096) {
            changes_combine(changes);
            combined = changes->len;
        }
    }
    changes_combine(changes);
    return changes;
}

static struct process *process_with(const struct process *whole_run, const GPtrArray *metrics,
                                    const GArray *changes)
{
    struct process *process = process_copy(whole_run);
    zero_process(process);
    for (guint i = 0; i < changes->len; i++) {
        const struct change *change = &g_array_index(changes, struct change, i);
        if (change->type == CHANGE_COUNTER || change->type == CHANGE_SAMPLES)
            set_counter(process, change);
        else if (change->type == CHANGE_FILTERED)
            set_filtered(process, change);
        else if (change->thread < process->threads->len)
            set_in_thread(process->threads->pdata[change->thread],
                          whole_run->threads->pdata[change->thread], metrics, change);
    }
    return process;
}

struct process *history_slice(const struct job *job, const struct process *process,
                              const struct slice *slice)
{
    g_autoptr(GArray) changes = changes_create();
    changes_unpack(slice->changes, changes);
    g_autoptr(GArray) no_slices = g_array_new(FALSE, FALSE, sizeof(struct slice));
    struct process whole_run = *process; /* or each slice would copy all the others */
    whole_run.slices = no_slices;
    return process_with(&whole_run, job->lists.metrics, changes);
}

/* The latest instant up to which all remote processes are known, but for those that are overdue. */
static int64_t latest_round_ns(const struct job *job)
{
    const int64_t latest_ns = job_latest_ns(job);
    int64_t end_ns = latest_ns;
    for (guint i = 0; i < job->processes->len; i++) {
        const struct process *process = job->processes->pdata[i];
        if (process->ending == WIRE_RUNNING && !process->halt && process->slices->len &&
            (latest_ns - process->latest_ns) / 2 < process->slice_ns &&
            job_host(job, process->host) && !process_is_cut_off(job, process))
            end_ns = MIN(end_ns, process->latest_ns);
    }
    return end_ns;
}

/* Other hosts' totals come in rounds. Whoever reports more often must be held to the same time. */
static struct span whole_rounds(const struct job *job, int64_t duration_ns)
{
    const int64_t end_ns = latest_round_ns(job);
    const struct span wanted = {end_ns - duration_ns, end_ns};
    struct span covered = wanted;
    for (guint i = 0; i < job->processes->len; i++) {
        const struct process *process = job->processes->pdata[i];
        if (job_host(job, process->host))
            slices_in(process, wanted, &covered);
    }
    return (struct span){covered.start_ns, end_ns};
}

struct job *history_window(const struct job *job, int64_t duration_ns, int64_t *covered_ns)
{
    struct job *window = job_snapshot(job);
    const struct span wanted = whole_rounds(job, duration_ns);
    struct span covered = {wanted.end_ns, wanted.end_ns};
    for (guint i = 0; i < window->processes->len; i++) {
        struct process *whole_run = window->processes->pdata[i];
        g_autoptr(GArray) changes = changes_in(whole_run, slices_in(whole_run, wanted, &covered));
        window->processes->pdata[i] = process_with(whole_run, job->lists.metrics, changes);
        process_unref(whole_run);
    }
    *covered_ns = covered.end_ns - covered.start_ns;
    return window;
}
