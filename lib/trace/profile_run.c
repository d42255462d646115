#include "lib/trace/profile_run.h"

#include <inttypes.h>

#include "lib/base/compare.h"
#include "lib/trace/steps.h"

#define EVENTS_BETWEEN_PROGRESS (1u << 20)

struct lane {
    struct trace_cursor *cursor;
    struct thread_profiler *thread;
    struct trace_event next; /* its time is NEVER at the end */
};

static void clear_lane(void *data)
{
    struct lane *lane = data;
    if (lane->cursor)
        lane->cursor->close(lane->cursor);
    thread_profiler_destroy(lane->thread);
}

static struct lane *lane_at(const struct summed_process *summed, guint index)
{
    return &g_array_index(summed->lanes, struct lane, index);
}

static bool advance(struct lane *lane, struct error *err)
{
    enum trace_read read = lane->cursor->next(lane->cursor, &lane->next, err);
    if (read == TRACE_ENDED) {
        lane->next.time_ns = NEVER;
        lane->cursor->close(lane->cursor);
        lane->cursor = NULL;
    }
    return read != TRACE_FAILED;
}

static bool add_lane(struct run *run, struct summed_process *summed, uint32_t location,
                     struct error *err)
{
    struct trace *trace = run->profiler.trace;
    const struct lane lane = {
        .cursor = trace->open(trace, location, err),
        .thread = thread_profiler_create(&run->profiler, TRACE_LOCATION(trace, location)),
    };
    g_array_append_val(summed->lanes, lane);
    return lane.cursor && advance(lane_at(summed, summed->lanes->len - 1), err);
}

int64_t run_next_event_ns(const struct summed_process *summed)
{
    int64_t time_ns = NEVER;
    for (guint i = 0; i < summed->lanes->len; i++)
        time_ns = MIN(time_ns, lane_at(summed, i)->next.time_ns);
    return time_ns;
}

static bool read_until(struct run *run, struct summed_process *summed, struct lane *lane,
                       int64_t end_ns, struct error *err)
{
    while (lane->cursor && lane->next.time_ns <= end_ns) {
        summed->latest_ns = MAX(summed->latest_ns, lane->next.time_ns);
        thread_profiler_take(lane->thread, &lane->next);
        if (++run->events % EVENTS_BETWEEN_PROGRESS == 0)
            progress_tell(run->progress, MIN(run->events, run->all_events), run->all_events);
        if (!advance(lane, err))
            return false;
    }
    return true;
}

bool run_read_slice(struct run *run, struct summed_process *summed, int64_t end_ns,
                    struct error *err)
{
    struct profiler *profiler = &run->profiler;
    profiler->process = summed->process;
    g_array_set_size(profiler->changes, 0);
    profiler->changes_combined = 0;
    if (profiler->timings)
        g_array_set_size(profiler->timings, 0);
    for (guint i = 0; i < summed->lanes->len; i++)
        if (!read_until(run, summed, lane_at(summed, i), end_ns, err))
            return false;
    if (run_next_event_ns(summed) == NEVER)
        end_ns = summed->latest_ns;
    for (guint i = 0; i < summed->lanes->len; i++)
        thread_profiler_end_slice(lane_at(summed, i)->thread, end_ns);
    summed->process->latest_ns = profiler->trace->start_ns + end_ns;
    summed->process->sequence++;
    return true;
}

static struct process *add_process(struct job *job, const struct trace *trace, uint32_t index)
{
    const struct trace_process *from = TRACE_PROCESS(trace, index);
    struct process *process = process_create((uint64_t)index + 1);
    process->parent_id = from->parent == TRACE_NONE ? 0 : (uint64_t)from->parent + 1;
    process->host = job_text(job, from->host ? from->host : "");
    process->step = job_text(job, from->step ? from->step : "");
    process->command = job_text(job, from->command ? from->command : "");
    process->pid = from->pid;
    process->rank = from->rank < 0 ? NO_RANK : from->rank;
    process->size = MAX(from->size, 0);
    process->uses_mpi = from->uses_mpi;
    process->seconds_per_tick = 1e-9;
    process->slice_ns = PROFILE_SLICE_NS;
    process->ending = WIRE_EXITED;
    job_add_process(job, process);
    return process;
}

bool run_open(struct run *run, uint32_t index, struct summed_process *summed, struct error *err)
{
    const struct trace *trace = run->profiler.trace;
    *summed = (struct summed_process){add_process(run->profiler.job, trace, index),
                                      .lanes = g_array_new(FALSE, FALSE, sizeof(struct lane))};
    g_array_set_clear_func(summed->lanes, clear_lane);
    run->profiler.process = summed->process;
    for (uint32_t location = 0; location < trace->locations->len; location++)
        if (TRACE_LOCATION(trace, location)->process == index &&
            !add_lane(run, summed, location, err))
            return false;
    summed->latest_ns = run_next_event_ns(summed);
    summed->process->start_ns = summed->process->latest_ns =
        trace->start_ns + (summed->latest_ns == NEVER ? 0 : summed->latest_ns);
    return true;
}

void run_close(struct summed_process *summed)
{
    g_array_unref(summed->lanes);
}

static int compare_steps(const void *one, const void *other, void *numbers)
{
    const uint32_t a = ((const uint32_t *)numbers)[*(const uint32_t *)one];
    const uint32_t b = ((const uint32_t *)numbers)[*(const uint32_t *)other];
    return COMPARE(a, b);
}

/* A job numbers its steps in the order of its processes. */
GArray *run_order(const struct run *run)
{
    struct trace *trace = run->profiler.trace;
    g_autofree uint32_t *numbers = trace_number_steps(trace);
    GArray *order = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t i = 0; i < trace->processes->len; i++)
        g_array_append_val(order, i);
    g_array_sort_with_data(order, compare_steps, numbers);
    return order;
}

/* The job begins with its first event; a process that has none, with the job. */
static void set_start(struct job *job, int64_t otherwise_ns)
{
    int64_t start_ns = NEVER;
    for (guint i = 0; i < job->processes->len; i++) {
        const struct process *process = job->processes->pdata[i];
        start_ns = process->sequence ? MIN(start_ns, process->start_ns) : start_ns;
    }
    job->start_ns = start_ns == NEVER ? otherwise_ns : start_ns;
    for (guint i = 0; i < job->processes->len; i++) {
        struct process *process = job->processes->pdata[i];
        if (process->sequence == 0)
            process->start_ns = process->latest_ns = job->start_ns;
    }
}

static void add_warnings(struct job *job, struct trace *trace)
{
    uint64_t lost = 0;
    for (guint i = 0; i < job->processes->len; i++)
        lost += ((const struct process *)job->processes->pdata[i])->dropped_events;
    for (guint i = 0; i < trace->warnings->len; i++)
        job_warn(job, trace->warnings->pdata[i]);
    g_autofree char *loss = g_strdup_printf(
        "the trace lacks %" PRIu64 " events, so these calls and times are too low", lost);
    if (lost)
        job_warn(job, loss);
}

void run_begin(struct run *run, struct trace *trace, struct progress *progress)
{
    *run = (struct run){
        {trace, job_create(), g_ptr_array_new(), g_ptr_array_new(), .changes = changes_create()},
        .progress = progress};
    for (guint i = 0; i < trace->locations->len; i++)
        run->all_events += TRACE_LOCATION(trace, i)->events;
}

struct job *run_end(struct run *run, bool is_read)
{
    struct profiler *profiler = &run->profiler;
    g_ptr_array_unref(profiler->regions);
    g_ptr_array_unref(profiler->metrics);
    g_array_unref(profiler->changes);
    if (!is_read) {
        job_destroy(profiler->job);
        return NULL;
    }
    profiler->job->state = JOB_IMPORTED;
    set_start(profiler->job, profiler->trace->start_ns);
    add_warnings(profiler->job, profiler->trace);
    return profiler->job;
}
