/* The records of a process as a whole: counters, notes, its filter, lines, and its answers to
 * orders. */
#include "daemon/relay/encode.h"
#include "daemon/reports/message.h"

static void put_chosen(struct wire_writer *out, uint32_t name, const struct counter *counter)
{
    const size_t record = wire_record_begin(out, WIRE_COUNTED);
    wire_put_uint(out, name);
    wire_put_number(out, counter->value);
    put_uints(out, UINTS(counter->counted_ns, counter->scope, counter->is_on, counter->is_estimated,
                         counter->is_partial));
    put_optional(out, counter->trouble);
    wire_record_end(out, record);
}

/* A gauge comes with its samples, since the parent has not seen each of them. */
static void put_counter(struct wire_writer *out, uint32_t name, const struct counter *counter)
{
    const size_t record =
        wire_record_begin(out, counter->kind == WIRE_GAUGE ? WIRE_GAUGE_SAMPLES : WIRE_COUNTER);
    put_uints(out, UINTS(name, counter->kind));
    wire_put_number(out, counter->value);
    if (counter->kind != WIRE_CUMULATIVE) {
        wire_put_uint(out, counter->samples);
        wire_put_number(out, counter->sum);
        wire_put_number(out, counter->min);
        wire_put_number(out, counter->max);
    }
    wire_record_end(out, record);
}

static void put_counters(const struct encoder *encoder)
{
    const GArray *counters = encoder->process->counters;
    for (guint i = 0; i < counters->len; i++) {
        const struct counter *counter = &g_array_index(counters, struct counter, i);
        const uint32_t name = glossary_text(encoder->glossary, counter->metric->name);
        (counter->kind == WIRE_CHOSEN ? put_chosen : put_counter)(encoder->out, name, counter);
    }
}

/* Equal texts of a job are one pointer. */
static uint64_t digest_of_notes(const struct process *process)
{
    uint64_t digest = digest_with(1, (uintptr_t)process->binding);
    digest = digest_with(digest, (uintptr_t)process->modules);
    digest = digest_with(digest, (uintptr_t)process->scheduler_ids);
    digest = digest_with(digest, (uintptr_t)process->environment);
    for (guint i = 0; i < process->metadata->len; i++)
        digest = digest_with(
            digest, (uintptr_t)g_array_index(process->metadata, struct metadatum, i).value);
    return digest;
}

static void put_notes(const struct encoder *encoder)
{
    struct wire_writer *out = encoder->out;
    const struct process *process = encoder->process;
    const uint64_t digest = digest_of_notes(process);
    if (digest == encoder->told->notes)
        return;
    encoder->told->notes = digest;
    if (process->binding)
        put_strings(out, WIRE_SURROUNDING, WIRE_BINDING, process->binding);
    if (process->scheduler_ids)
        put_strings(out, WIRE_SURROUNDING, WIRE_SCHEDULER_IDS, process->scheduler_ids);
    if (process->modules)
        put_strings(out, WIRE_SURROUNDING, WIRE_MODULES, process->modules->text);
    if (process->environment)
        put_strings(out, WIRE_SURROUNDING, WIRE_ENVIRONMENT, process->environment->text);
    for (guint i = 0; i < process->metadata->len; i++) {
        const struct metadatum *metadatum = &g_array_index(process->metadata, struct metadatum, i);
        put_strings(out, WIRE_METADATA, metadatum->key, metadatum->value);
    }
}

static void put_warnings(struct wire_writer *out, const GArray *warnings)
{
    for (guint i = 0; i < warnings->len; i++) {
        const struct warning *warning = &g_array_index(warnings, struct warning, i);
        const size_t record = wire_record_begin(out, WIRE_WARNING);
        put_optional(out, warning->key);
        put_optional(out, warning->text);
        wire_put_uint(out, warning->count);
        wire_record_end(out, record);
    }
}

/* 0 is kept for an instant that has not come. */
static uint64_t elapsed_ns(const struct process *process, int64_t instant_ns)
{
    return instant_ns ? (uint64_t)MAX(instant_ns - process->start_ns, 1) : 0;
}

static void put_first_filter(const struct encoder *encoder)
{
    if (encoder->told->has_first_filter || encoder->process->first_filter == NO_INDEX)
        return;
    encoder->told->has_first_filter = true;
    const struct job_filter *filter = job_filter_at(encoder->job, encoder->process->first_filter);
    const size_t record = wire_record_begin(encoder->out, WIRE_FIRST_FILTER);
    put_optional(encoder->out, filter->name);
    put_blob(encoder->out, filter->text);
    wire_record_end(encoder->out, record);
}

static void put_term(struct wire_writer *out, const struct process *process,
                     const struct filter_term *term)
{
    const size_t record = wire_record_begin(out, WIRE_FILTER);
    put_uints(out, UINTS(term->version, (uint64_t)MAX(term->applied_ns - process->start_ns, 0),
                         term->is_off, elapsed_ns(process, term->first_on_ns),
                         elapsed_ns(process, term->last_off_ns), process->refused_version));
    put_optional(out, process->refusal);
    wire_put_uint(out, (uint64_t)term->total_off_ns);
    wire_record_end(out, record);
}

static void put_filter(const struct encoder *encoder)
{
    const struct process *process = encoder->process;
    put_first_filter(encoder);
    for (guint i = encoder->told->filter_term; i < process->filter_terms->len; i++) {
        put_term(encoder->out, process,
                 &g_array_index(process->filter_terms, struct filter_term, i));
        encoder->told->filter_term = i;
    }
    for (guint i = 0; is_news(encoder, process->hits_revision) && i < process->hits->len; i++) {
        const struct rule_hits *hits = &g_array_index(process->hits, struct rule_hits, i);
        put_record(encoder->out, WIRE_HITS, UINTS(hits->rule, hits->calls));
    }
    for (guint i = 0; i < process->filtered->len; i++) {
        const struct filtered_name *name =
            &g_array_index(process->filtered, struct filtered_name, i);
        if (!is_news(encoder, name->revision))
            continue;
        const uint32_t region = glossary_region(encoder->glossary, name->region);
        put_record(encoder->out, WIRE_FILTERED,
                   UINTS(name->index, region, (uint64_t)MAX(name->since_ns - process->start_ns, 0),
                         name->calls));
    }
}

static void put_listing(const struct encoder *encoder, const struct listing *listing)
{
    const uint32_t function = glossary_region(encoder->glossary, listing->region);
    const uint32_t file = glossary_text(encoder->glossary, listing->file);
    const uint32_t text = glossary_text(encoder->glossary, listing->text);
    put_record(encoder->out, WIRE_LISTING,
               UINTS(function, file, listing->first_line, listing->line_count, text));
}

static void put_lines(const struct encoder *encoder)
{
    const GArray *lines = encoder->process->lines;
    uint32_t listing = NO_INDEX;
    for (guint i = 0; i < lines->len; i++) {
        const struct line_total *line = &g_array_index(lines, struct line_total, i);
        if (!is_news(encoder, line->revision))
            continue;
        if (line->listing != listing)
            put_listing(encoder, encoder->job->lists.listings->pdata[line->listing]);
        listing = line->listing;
        put_record(encoder->out, WIRE_LINE,
                   UINTS(line->line, line->hits, line->ticks, line->mpi_ticks));
    }
}

void encode_states(const struct encoder *encoder)
{
    struct wire_writer *out = encoder->out;
    const struct process *process = encoder->process;
    const struct process_trace *trace = &process->trace;
    put_counters(encoder);
    put_notes(encoder);
    put_warnings(out, process->warnings);
    put_filter(encoder);
    put_lines(encoder);
    put_record(out, WIRE_LINES_STATE, UINTS(process->lines_version, process->measures_lines));
    put_record(out, WIRE_COUNTERS_STATE, UINTS(process->counters_version));
    put_record(out, WIRE_TRACE_STATE,
               UINTS(trace->version, trace->is_on, (uint64_t)trace->keep_ns, trace->events,
                     trace->dropped));
}
