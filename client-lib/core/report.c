#include "client-lib/core/report.h"

#include <float.h>
#include <math.h>

#include "client-lib/core/bystanders.h"
#include "client-lib/core/client.h"
#include "client-lib/core/pages_writer.h"
#include "client-lib/core/parking.h"

static const char *const usage_names[USAGE_COUNT] = {
    [USAGE_CPU] = WIRE_CPU_S,
    [USAGE_RUN_QUEUE] = WIRE_RUN_QUEUE_S,
    [USAGE_MINOR_FAULTS] = WIRE_MINOR_FAULTS,
    [USAGE_MAJOR_FAULTS] = WIRE_MAJOR_FAULTS,
    [USAGE_VOLUNTARY_SWITCHES] = WIRE_VOLUNTARY_SWITCHES,
    [USAGE_INVOLUNTARY_SWITCHES] = WIRE_INVOLUNTARY_SWITCHES,
    [USAGE_IO_READ] = WIRE_IO_READ_BYTES,
    [USAGE_IO_WRITTEN] = WIRE_IO_WRITTEN_BYTES,
    [USAGE_REPORTER_CPU] = WIRE_REPORTER_CPU_S,
    [USAGE_RSS] = WIRE_RSS_BYTES,
    [USAGE_PEAK_RSS] = WIRE_PEAK_RSS_BYTES,
};

uint32_t report_name(struct report *report, const struct perfd_name *name)
{
    struct perfd_name *own = (struct perfd_name *)name; /* the id is the reporter's to write */
    if (!own)
        return 0;
    if (own == &client.function_overflow)
        own = &client.overflow;
    if (own->generation != report->generation) {
        own->generation = report->generation;
        own->id = ++report->name_count;
        size_t record = wire_record_begin(&report->writer, WIRE_NAME);
        wire_put_uint(&report->writer, own->id);
        wire_put_uint(&report->writer, own->kind);
        wire_put_string(&report->writer, own->text);
        if (own->file) {
            wire_put_string(&report->writer, own->file);
            wire_put_uint(&report->writer, own->line);
        }
        wire_record_end(&report->writer, record);
    }
    return own->id;
}

void report_put_number(struct report *report, double value)
{
    wire_put_number(&report->writer, isfinite(value) ? value : value < 0 ? -DBL_MAX : DBL_MAX);
}

static void put_header(struct report *report, unsigned flags)
{
    struct wire_writer *out = &report->writer;
    const struct identity *self = &client.identity;
    const struct anchor now = clock_anchor(client.use_tsc);
    const struct ending ending = report->hides_ending ? (struct ending){WIRE_RUNNING, 0}
                                                      : atomic_load(&client.reporter.ending);
    flags |= atomic_load(&self->is_thread_multiple) ? WIRE_THREAD_MULTIPLE : 0;
    flags |= bystanders_exist() ? WIRE_BYSTANDERS : 0;
    flags |= parking_holds_all() ? WIRE_PARKED : 0;
    size_t record = wire_record_begin(out, WIRE_HEADER);
    wire_put_uint(out, self->id);
    wire_put_uint(out, report->sequence);
    wire_put_uint(out, flags | (atomic_load(&self->uses_mpi) ? WIRE_USES_MPI : 0));
    wire_put_uint(out, now.ticks - self->start.ticks);
    wire_put_uint(out, now.monotonic_ns - self->start.monotonic_ns);
    wire_put_uint(out, clock_wall_ns());
    wire_put_int(out, atomic_load(&self->rank));
    wire_put_uint(out, (uint64_t)atomic_load(&self->size));
    wire_put_uint(out, ending.how);
    wire_put_int(out, ending.status);
    wire_put_uint(out, atomic_load(&client.dropped_events));
    wire_record_end(out, record);
}

static void put_process(struct wire_writer *out)
{
    const struct identity *self = &client.identity;
    size_t record = wire_record_begin(out, WIRE_PROCESS);
    wire_put_string(out, self->token);
    wire_put_string(out, self->step);
    wire_put_string(out, self->command);
    wire_put_string(out, self->under_runner ? "" : self->output);
    wire_put_string(out, client_clock_name());
    wire_put_uint(out, self->parent_id);
    wire_put_uint(out, self->start_wall_ns);
    wire_put_uint(out, client.slice_ns);
    wire_put_uint(out, (uint64_t)self->pid);
    wire_record_end(out, record);
}

static void put_system_counter(struct report *report, const struct perfd_name *counter,
                               enum wire_counter_kind kind, double value)
{
    if (isnan(value))
        return;
    uint32_t name = report_name(report, counter);
    size_t record = wire_record_begin(&report->writer, WIRE_COUNTER);
    wire_put_uint(&report->writer, name);
    wire_put_uint(&report->writer, kind);
    wire_put_number(&report->writer, value);
    wire_record_end(&report->writer, record);
}

static void put_usage(struct report *report)
{
    for (size_t i = 0; i < USAGE_COUNT; i++) {
        client.usage_names[i].text = usage_names[i];
        put_system_counter(report, &client.usage_names[i],
                           i >= USAGE_RSS ? WIRE_GAUGE : WIRE_CUMULATIVE, client.usage.latest[i]);
    }
    client.memory_left.text = WIRE_MEMORY_LEFT_BYTES;
    put_system_counter(report, &client.memory_left, WIRE_GAUGE, client.usage.memory_left);
}

static void put_counter(struct report *report, struct annotation *counter)
{
    uint64_t samples = atomic_load(&counter->samples);
    if (samples == 0 || (!report->is_full && samples == counter->reported_samples))
        return;
    counter->reported_samples = samples;
    uint32_t name = report_name(report, counter->name);
    size_t record = wire_record_begin(&report->writer, WIRE_COUNTER);
    wire_put_uint(&report->writer, name);
    wire_put_uint(&report->writer, WIRE_SAMPLED);
    report_put_number(report, PEEK(counter->latest));
    wire_put_uint(&report->writer, samples);
    report_put_number(report, PEEK(counter->sum));
    report_put_number(report, PEEK(counter->min));
    report_put_number(report, PEEK(counter->max));
    wire_record_end(&report->writer, record);
}

static void put_metadatum(struct report *report, struct annotation *metadatum)
{
    const struct perfd_name *text = ACQUIRE(metadatum->text);
    if (!text || (!report->is_full && text == metadatum->reported_text))
        return;
    metadatum->reported_text = text;
    size_t record = wire_record_begin(&report->writer, WIRE_METADATA);
    wire_put_string(&report->writer, metadatum->name->text);
    wire_put_string(&report->writer, text->text);
    wire_record_end(&report->writer, record);
}

static void put_warning(struct report *report, struct warning *warning)
{
    uint64_t count = atomic_load(&warning->count);
    if (!ACQUIRE(warning->has_text) || (!report->is_full && count == warning->reported_count))
        return;
    warning->reported_count = count;
    size_t record = wire_record_begin(&report->writer, WIRE_WARNING);
    wire_put_string(&report->writer, PEEK(warning->key));
    wire_put_string(&report->writer, warning->text);
    wire_put_uint(&report->writer, count);
    wire_record_end(&report->writer, record);
}

bool report_build(struct report *report, unsigned flags, size_t headroom)
{
    struct wire_writer *out = &report->writer;
    pages_writer_reset(out, headroom);
    report->sequence++;
    report->is_full = flags & WIRE_FULL;
    if (report->is_full) {
        report->generation++;
        report->name_count = 0;
    }

    report->has_samples = sampling_lock();
    wire_put_preamble(out, WIRE_REPORT);
    put_header(report, flags);
    if (report->is_full)
        put_process(out);
    uint32_t index = 0;
    for (struct thread *at = ACQUIRE(client.threads.first); at; at = ACQUIRE(at->next))
        report_put_thread(report, at, index++);
    if (report->has_samples)
        sampling_unlock();
    report_put_filter(report);
    report_put_lines(report);
    report_put_counters(report);
    tracing_put_state(&client.tracing, out);
    put_usage(report);
    surroundings_report(&client.surroundings, report);
    for (struct annotation *at = ACQUIRE(client.annotations.newest); at; at = at->older) {
        put_counter(report, at);
        put_metadatum(report, at);
    }
    for (size_t i = 0; i < WIRE_WARNINGS_MAX && PEEK(client.warnings.list[i].key); i++)
        put_warning(report, &client.warnings.list[i]);
    return !out->failed;
}
