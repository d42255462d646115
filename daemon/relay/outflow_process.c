/* Which processes go up now, and the records that stand for them. */
#include "daemon/jobs/sources.h"
#include "daemon/relay/outflow.h"

/* What must not wait for the root to ask: it decides a job's state, or answers an order. */
static uint64_t standing_of(const struct source *source)
{
    const struct process *process = source_process(source);
    const struct filter_term *term = process_filter_term(process);
    const uint64_t facts[] = {
        process->ending,           (uint64_t)process->rank,
        process->uses_mpi,         process->halt,
        (uint64_t)source->lost_ns, term ? term->version : 0,
        process->refused_version,  process->lines_version,
        process->counters_version, process->trace.version,
        process->trace.is_on,
    };
    uint64_t digest = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(facts); i++)
        digest = digest_with(digest, facts[i]);
    return digest;
}

/* A remote process was held to the pace where it runs. */
static bool is_due(const struct outflow *outflow, const struct source *source,
                   const struct told *told)
{
    const struct process *process = source_process(source);
    if (!told->is_known || process->revision <= told->revision)
        return !told->is_known;
    return told->is_due || !outflow->pace.period_ms || source->is_remote ||
           process->ending != WIRE_RUNNING || standing_of(source) != told->standing;
}

static void put_description(struct wire_writer *out, const struct source *source)
{
    const struct process *process = source_process(source);
    const size_t record = wire_record_begin(out, UPDATE_PROCESS);
    put_uints(out, UINTS(source->index, process->id, process->parent_id, process->is_runner,
                         (uint64_t)process->pid, process->birth, (uint64_t)process->start_ns,
                         (uint64_t)source_slice_ns(source)));
    put_optional(out, process->host);
    put_optional(out, process->cpu);
    put_optional(out, process->command);
    put_optional(out, process->step);
    put_optional(out, process->clock);
    wire_record_end(out, record);
}

static unsigned flags_of(const struct process *process)
{
    return (process->uses_mpi ? WIRE_USES_MPI : 0) |
           (process->is_thread_multiple ? WIRE_THREAD_MULTIPLE : 0) |
           (process->has_bystanders ? WIRE_BYSTANDERS : 0) | (process->is_parked ? WIRE_PARKED : 0);
}

/* The parent takes a process for silent by the time between the reports that it gets. */
static int64_t interval_ns(const struct outflow *outflow, const struct process *process)
{
    const int64_t period_ns = outflow->pace.period_ms ? (int64_t)outflow->pace.period_ms * 1000000
                                                      : batch_delay_ns(outflow->live);
    return process->ending == WIRE_RUNNING ? MAX(process->slice_ns, period_ns) : process->slice_ns;
}

static void put_report(struct outflow *outflow, struct wire_writer *out,
                       const struct source *source, struct told *told)
{
    const struct process *process = source_process(source);
    const struct encoder encoder = {out, &outflow->stream->glossary, outflow->live->job, process,
                                    told};
    const size_t record = wire_record_begin(out, UPDATE_REPORT);
    put_uints(out, UINTS(source->index, process->sequence, flags_of(process),
                         (uint64_t)process->latest_ns, (uint64_t)interval_ns(outflow, process),
                         (uint64_t)(process->rank + 1), (uint64_t)process->size, process->ending,
                         (uint32_t)process->status, process->dropped_events, process->halt,
                         (uint64_t)source->lost_ns, told->filter_term));
    wire_put_number(out, process->seconds_per_tick);
    encode_threads(&encoder);
    encode_states(&encoder);
    wire_record_end(out, record);
}

/* By turns, so that none starves on a link that stays full. */
void outflow_put_processes(struct outflow *outflow, struct wire_writer *out, size_t bytes_max)
{
    struct stream *stream = outflow->stream;
    const GPtrArray *sources = outflow->live->sources;
    const guint first = stream->has_more ? stream->next_turn : 0;
    g_array_set_size(stream->told, sources->len);
    stream->has_more = false;
    for (guint n = 0; n < sources->len; n++) {
        const struct source *source = sources->pdata[(first + n) % sources->len];
        struct told *told = &g_array_index(stream->told, struct told, source->index);
        if (!is_due(outflow, source, told))
            continue;
        if (out->size >= bytes_max) {
            stream->has_more = true;
            stream->next_turn = source->index;
            return;
        }
        if (!told->is_known)
            put_description(out, source);
        put_report(outflow, out, source, told);
        told->is_known = true;
        told->is_due = false;
        told->revision = source_process(source)->revision;
        told->standing = standing_of(source);
    }
}
