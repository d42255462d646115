#include "lib/diagnosis/activity.h"

#include "lib/analysis/core/result.h"
#include "lib/diagnosis/calls.h"
#include "lib/model/history.h"

#define RECENT_NS INT64_C(5000000000)
/* Less CPU time than either of these in a slice is a sleeper's housekeeping. */
#define CPU_SHARE_MIN 0.01
#define CPU_MIN_S 0.001
/* MPI itself reads and writes a few bytes now and then. */
#define IO_IN_MPI_MIN_BYTES 4096

struct reader {
    const struct process *process;
    uint32_t cpu, queued, wakeups, read, written; /* indexes of counters */
    bool is_in_mpi;
};

/* Of one slice. */
struct signs {
    bool has_mpi;
    bool has_output;
    bool has_region;
    double io_bytes;
    struct use use;
};

uint32_t activity_counter_index(const struct process *process, const char *name)
{
    const struct counter *counter = process_system_counter(process, name);
    return counter ? (uint32_t)(counter - (const struct counter *)process->counters->data)
                   : NO_INDEX;
}

static void read_counter(const struct reader *reader, const struct change *change,
                         struct signs *signs)
{
    if (change->index == reader->cpu)
        signs->use.cpu_s += change->amount;
    else if (change->index == reader->queued)
        signs->use.queued_s += change->amount;
    else if (change->index == reader->wakeups)
        signs->use.wakeups += change->amount;
    else if (change->index == reader->read || change->index == reader->written)
        signs->io_bytes += change->amount;
}

static void read_node(const struct reader *reader, const struct thread *thread,
                      const struct change *change, struct signs *signs)
{
    const struct node *node = thread_node(thread, change->index);
    const struct region *region = node->path->region;
    if (change->type == CHANGE_VALUE) {
        bool is_amount = change->amount > 0 && change->count == 0; /* and no chosen counter */
        *(call_is_mpi(region) ? &signs->has_mpi : &signs->has_output) |= is_amount;
    } else if (!call_is_mpi(region)) {
        signs->has_region |= change->count > 0;
    } else if (call_polls(region)) {
        signs->use.polls += (double)change->count;
        signs->use.polling_s += (double)change->total * reader->process->seconds_per_tick;
    } else {
        signs->has_mpi |=
            change->count > 0 || (change->total > 0 && node != thread_blocking_call(thread));
    }
}

static void read_samples(const struct thread *thread, const struct change *change,
                         struct signs *signs)
{
    const struct node *node = thread_node(thread, thread_spot(thread, change->index)->node);
    signs->use.samples += (double)change->count;
    if (!call_is_mpi(node->path->region))
        signs->use.samples_outside_mpi += (double)change->count;
}

static void read_filtered(const struct process *process, const struct change *change,
                          struct signs *signs)
{
    for (guint i = 0; i < process->filtered->len && change->count > 0; i++) {
        const struct filtered_name *name =
            &g_array_index(process->filtered, struct filtered_name, i);
        if (name->index == change->index)
            *(call_is_mpi(name->region) ? &signs->has_mpi : &signs->has_region) = true;
    }
}

static bool is_own_counter(const struct process *process, uint32_t index)
{
    return index < process->counters->len &&
           g_array_index(process->counters, struct counter, index).kind == WIRE_SAMPLED;
}

static void read_change(const struct reader *reader, const struct change *change,
                        struct signs *signs)
{
    const struct process *process = reader->process;
    const struct thread *thread =
        change->thread < process->threads->len ? process->threads->pdata[change->thread] : NULL;
    if (change->type == CHANGE_COUNTER)
        read_counter(reader, change, signs);
    else if (change->type == CHANGE_SAMPLES)
        signs->has_output |= is_own_counter(process, change->index);
    else if (change->type == CHANGE_FILTERED)
        read_filtered(process, change, signs);
    else if (change->type == CHANGE_PAIR)
        signs->has_mpi = true;
    else if (change->type == CHANGE_SPOT && thread && change->index < thread->spots->len)
        read_samples(thread, change, signs);
    else if (change->type != CHANGE_SPOT && thread && change->index < thread->nodes->len)
        read_node(reader, thread, change, signs);
}

static struct signs read_slice(const struct reader *reader, const struct slice *slice,
                               GArray *changes)
{
    struct signs signs = {.use.span_s = seconds_of(slice->end_ns - slice->start_ns)};
    changes_unpack(slice->changes, g_array_set_size(changes, 0));
    for (guint i = 0; i < changes->len; i++)
        read_change(reader, &g_array_index(changes, struct change, i), &signs);
    signs.has_output |= signs.io_bytes > (reader->is_in_mpi ? IO_IN_MPI_MIN_BYTES : 0);
    return signs;
}

static void add_use(struct use *sum, const struct use *part)
{
    sum->span_s += part->span_s;
    sum->cpu_s += part->cpu_s;
    sum->queued_s += part->queued_s;
    sum->wakeups += part->wakeups;
    sum->polls += part->polls;
    sum->polling_s += part->polling_s;
    sum->samples += part->samples;
    sum->samples_outside_mpi += part->samples_outside_mpi;
}

static void note(int64_t *latest_ns, bool is_seen, int64_t time_ns)
{
    if (is_seen)
        *latest_ns = MAX(*latest_ns, time_ns);
}

static void note_signs(struct activity *activity, const struct signs *signs, int64_t time_ns)
{
    const struct use *use = &signs->use;
    note(&activity->mpi_ns, signs->has_mpi, time_ns);
    note(&activity->output_ns, signs->has_mpi || signs->has_output, time_ns);
    note(&activity->region_ns, signs->has_mpi || signs->has_region, time_ns);
    note(&activity->sample_ns, signs->has_mpi || use->samples_outside_mpi > 0, time_ns);
    note(&activity->poll_ns, signs->has_mpi || use->polls > 0, time_ns);
    note(&activity->cpu_ns,
         signs->has_mpi || use->cpu_s > fmax(CPU_MIN_S, CPU_SHARE_MIN * use->span_s) ||
             use->queued_s > use->span_s / 2,
         time_ns);
}

static struct reader reader_of(const struct process *process)
{
    struct reader reader = {
        .process = process,
        .cpu = activity_counter_index(process, WIRE_CPU_S),
        .queued = activity_counter_index(process, WIRE_RUN_QUEUE_S),
        .wakeups = activity_counter_index(process, WIRE_VOLUNTARY_SWITCHES),
        .read = activity_counter_index(process, WIRE_IO_READ_BYTES),
        .written = activity_counter_index(process, WIRE_IO_WRITTEN_BYTES),
    };
    for (guint i = 0; i < process->threads->len; i++)
        reader.is_in_mpi |= thread_blocking_call(process->threads->pdata[i]) != NULL;
    return reader;
}

struct activity activity_of(const struct process *process, bool only_recent)
{
    const struct reader reader = reader_of(process);
    g_autoptr(GArray) changes = changes_create();
    struct activity activity = {0};
    for (guint i = process->slices->len; i-- > 0 && !activity.mpi_ns;) {
        const struct slice *slice = history_at(process, i);
        const bool is_recent = process->latest_ns - slice->end_ns < RECENT_NS;
        if (only_recent && !is_recent)
            break;
        const struct signs signs = read_slice(&reader, slice, changes);
        note_signs(&activity, &signs, slice->end_ns);
        if (is_recent && !signs.has_mpi)
            add_use(&activity.recent, &signs.use);
    }
    note_signs(&activity, &(struct signs){.has_mpi = true},
               process->slices->len ? process->start_ns : process->latest_ns);
    return activity;
}
