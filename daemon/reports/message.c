/* The syntax of a report: each record's fields, and their ranges. */
#include "daemon/reports/message.h"

#include <inttypes.h>

#include "daemon/reports/message_totals.h"
#include "lib/filter/filter.h"
#include "lib/wire/launcher.h"
#include "lib/wire/values.h"

/* Leaves room to add, and to turn into a signed number. */
#define AMOUNT_MAX (UINT64_C(1) << 62)
#define FILTERED_INDEX_MAX (UINT32_C(1) << 24)

static uint32_t get_index(struct wire_reader *fields)
{
    return (uint32_t)wire_get_below(fields, MESSAGE_INDEX_MAX);
}

static uint64_t get_amount(struct wire_reader *fields)
{
    return wire_get_below(fields, AMOUNT_MAX);
}

static int32_t get_int32(struct wire_reader *fields, int32_t min)
{
    int64_t value = wire_get_int(fields);
    fields->failed |= value < min || value > INT32_MAX;
    return fields->failed ? 0 : (int32_t)value;
}

static void read_header(struct wire_reader *fields, struct header_record *header)
{
    header->process_id = wire_get_uint(fields);
    header->sequence = get_amount(fields);
    fields->failed |= header->sequence == 0;
    header->flags = wire_get_uint(fields);
    header->ticks = get_amount(fields);
    header->elapsed_ns = get_amount(fields);
    header->wall_ns = get_amount(fields);
    header->rank = get_int32(fields, NO_RANK);
    header->size = (int32_t)get_index(fields);
    header->ending = (enum wire_ending)wire_get_below(fields, WIRE_VANISHED);
    header->status = get_int32(fields, INT32_MIN);
    header->dropped_events = get_amount(fields);
    fields->failed |= header->process_id == 0 || header->process_id > INT64_MAX ||
                      header->rank >= (int32_t)MESSAGE_INDEX_MAX;
}

static void read_process(struct wire_reader *fields, struct process_record *process)
{
    process->token = wire_get_string(fields);
    process->step = wire_get_string(fields);
    process->command = wire_get_string(fields);
    process->output = wire_get_string(fields);
    process->clock = wire_get_string(fields);
    process->parent_id = wire_get_below(fields, INT64_MAX);
    process->start_ns = get_amount(fields);
    process->slice_ns = wire_get_below(fields, AMOUNT_MAX >> 8);
    process->pid = (pid_t)get_index(fields);
    fields->failed |= process->token.length == 0 || process->token.length >= LAUNCH_TOKEN_MAX;
}

static void read_name(struct wire_reader *fields, struct record *record)
{
    record->name.id = get_index(fields);
    uint64_t kind = wire_get_uint(fields);
    bool is_known = kind < WIRE_KIND_COUNT && kind != WIRE_ROOT;
    record->name.kind = is_known ? (enum wire_kind)kind : WIRE_REGION;
    record->name.text = wire_get_string(fields);
    bool has_origin = fields->at < fields->end;
    record->name.file = has_origin ? wire_get_string(fields) : (struct wire_string){"", 0};
    /* A wrong line in a program's debug information must not cost it the report. */
    uint64_t line = has_origin ? wire_get_uint(fields) : 0;
    record->name.line = line <= UINT32_MAX ? (uint32_t)line : 0;
}

static void read_thread(struct wire_reader *fields, struct record *record)
{
    record->thread.index = get_index(fields);
    record->thread.tid = (pid_t)get_index(fields);
    record->thread.name = wire_get_string(fields);
}

static void read_node(struct wire_reader *fields, struct record *record)
{
    record->node.index = get_index(fields);
    record->node.parent = get_index(fields);
    record->node.region = get_index(fields);
    record->node.module = get_index(fields);
    record->node.build_id = get_index(fields);
    record->node.offset = wire_get_uint(fields);
}

static void read_totals(struct wire_reader *fields, struct record *record)
{
    record->totals.node = get_index(fields);
    record->totals.calls = get_amount(fields);
    record->totals.timed_calls = wire_get_below(fields, record->totals.calls + 1);
    record->totals.closed_ticks = get_amount(fields);
    record->totals.min_ticks = get_amount(fields);
    record->totals.max_ticks = get_amount(fields);
}

static void read_progress(struct wire_reader *fields, struct record *record)
{
    record->totals.node = get_index(fields);
    record->totals.calls = get_amount(fields);
    record->totals.closed_ticks = get_amount(fields);
}

static void read_metric(struct wire_reader *fields, struct record *record)
{
    record->metric.node = get_index(fields);
    record->metric.name = get_index(fields);
    record->metric.amount = wire_get_number(fields);
    record->metric.is_counter = fields->at < fields->end;
    record->metric.read_ticks = record->metric.is_counter ? get_amount(fields) : 0;
    record->metric.is_estimated = record->metric.is_counter && wire_get_below(fields, 2);
}

static void read_frame(struct wire_reader *fields, struct record *record)
{
    record->frame.node = get_index(fields);
    record->frame.open_ticks = get_amount(fields);
}

static void read_wait(struct wire_reader *fields, struct record *record)
{
    record->wait.total = (uint32_t)wire_get_below(fields, UINT32_MAX);
    record->wait.operation = (enum wire_operation)wire_get_below(fields, WIRE_OPERATION_COUNT);
    /* These are the program's arguments, and a wrong one must not cost it the report. */
    record->wait.peer = get_int32(fields, INT32_MIN);
    record->wait.peer = MAX(record->wait.peer, WIRE_NONE);
    record->wait.tag = get_int32(fields, INT32_MIN);
    record->wait.tag = MAX(record->wait.tag, WIRE_NONE);
    record->wait.comm_id = wire_get_uint(fields);
    record->wait.collective = get_amount(fields);
    record->wait.comm_name = get_index(fields);
    record->wait.comm_members = get_index(fields);
    record->wait.count =
        fields->at < fields->end ? (uint32_t)wire_get_below(fields, UINT64_C(1) << 32) : 0;
    record->wait.posted_by = fields->at < fields->end ? get_index(fields) : 0;
}

static void read_last_wait(struct wire_reader *fields, struct record *record)
{
    record->wait.node = get_index(fields);
    read_wait(fields, record);
}

static void read_pair(struct wire_reader *fields, struct record *record)
{
    record->pair.peer = (int32_t)get_index(fields);
    record->pair.messages = get_amount(fields);
    record->pair.bytes = get_amount(fields);
}

static void read_spot(struct wire_reader *fields, struct record *record)
{
    record->spot.index = get_index(fields);
    record->spot.node = get_index(fields);
    record->spot.caller = get_index(fields);
    record->spot.module = get_index(fields);
    record->spot.build_id = get_index(fields);
    record->spot.offset = wire_get_uint(fields);
}

static void read_samples(struct wire_reader *fields, struct record *record)
{
    record->samples.spot = get_index(fields);
    record->samples.count = get_amount(fields);
    record->samples.cpu_ns = get_amount(fields);
}

static void read_counter(struct wire_reader *fields, struct record *record)
{
    record->counter.name = get_index(fields);
    record->counter.kind = (enum wire_counter_kind)wire_get_below(fields, WIRE_CHOSEN);
    record->counter.value = wire_get_number(fields);
    if (record->counter.kind != WIRE_SAMPLED && record->type != WIRE_GAUGE_SAMPLES)
        return;
    record->counter.samples = get_amount(fields);
    record->counter.sum = wire_get_number(fields);
    record->counter.min = wire_get_number(fields);
    record->counter.max = wire_get_number(fields);
}

static void read_note(struct wire_reader *fields, struct record *record)
{
    record->note.key = wire_get_string(fields);
    record->note.text = wire_get_string(fields);
    if (record->type == WIRE_WARNING)
        record->note.count = get_amount(fields);
}

static void read_filter(struct wire_reader *fields, struct record *record)
{
    record->filter.version = get_index(fields);
    record->filter.applied_ns = get_amount(fields);
    record->filter.is_off = wire_get_below(fields, 2);
    record->filter.first_on_ns = get_amount(fields);
    record->filter.last_off_ns = get_amount(fields);
    record->filter.refused_version = get_index(fields);
    record->filter.refusal = wire_get_string(fields);
    record->filter.total_off_ns = get_amount(fields);
}

static void read_first_filter(struct wire_reader *fields, struct record *record)
{
    read_note(fields, record);
    fields->failed |= record->note.text.length > FILTER_BYTES_MAX;
}

static void read_hits(struct wire_reader *fields, struct record *record)
{
    record->hits.rule = (uint32_t)wire_get_below(fields, FILTER_RULES_MAX);
    record->hits.calls = get_amount(fields);
}

static void read_filtered(struct wire_reader *fields, struct record *record)
{
    record->filtered.index = (uint32_t)wire_get_below(fields, FILTERED_INDEX_MAX);
    record->filtered.region = get_index(fields);
    record->filtered.since_ns = get_amount(fields);
    record->filtered.calls = get_amount(fields);
}

static void read_listing(struct wire_reader *fields, struct record *record)
{
    record->listing.function = get_index(fields);
    record->listing.file = get_index(fields);
    record->listing.first_line = (uint32_t)wire_get_below(fields, WIRE_LINE_MAX);
    fields->failed |= record->listing.first_line == 0;
    record->listing.line_count = (uint32_t)wire_get_below(fields, WIRE_LINE_MAX);
    record->listing.text = get_index(fields);
}

static void read_line(struct wire_reader *fields, struct record *record)
{
    record->line.number = get_index(fields);
    record->line.hits = get_amount(fields);
    record->line.ticks = get_amount(fields);
    record->line.mpi_ticks = wire_get_below(fields, record->line.ticks + 1);
}

static void read_lines_state(struct wire_reader *fields, struct record *record)
{
    record->lines_state.version = get_index(fields);
    record->lines_state.can_measure = wire_get_below(fields, 2);
}

static void read_trace_state(struct wire_reader *fields, struct record *record)
{
    record->trace_state.version = get_index(fields);
    record->trace_state.is_on = wire_get_below(fields, 2);
    const uint64_t keep_ns = wire_get_uint(fields);
    record->trace_state.keep_ns = (int64_t)MIN(keep_ns, INT64_MAX);
    record->trace_state.events = get_amount(fields);
    record->trace_state.dropped = get_amount(fields);
}

static void read_counters_state(struct wire_reader *fields, struct record *record)
{
    record->counters_state.version = get_index(fields);
}

static void read_counted(struct wire_reader *fields, struct record *record)
{
    record->counted.name = get_index(fields);
    record->counted.total = wire_get_number(fields);
    record->counted.ns = get_amount(fields);
    record->counted.scope = (enum wire_scope)wire_get_below(fields, WIRE_SCOPE_COUNT);
    record->counted.is_on = wire_get_below(fields, 2);
    record->counted.is_estimated = wire_get_below(fields, 2);
    record->counted.is_partial = wire_get_below(fields, 2);
    record->counted.trouble = wire_get_string(fields);
}

static const struct {
    const char *name;
    void (*read)(struct wire_reader *fields, struct record *record);
} readers[] = {
    [WIRE_NAME] = {"NAME", read_name},
    [WIRE_THREAD] = {"THREAD", read_thread},
    [WIRE_NODE] = {"NODE", read_node},
    [WIRE_TOTALS] = {"TOTALS", read_totals},
    [WIRE_PROGRESS] = {"PROGRESS", read_progress},
    [WIRE_METRIC] = {"METRIC", read_metric},
    [WIRE_FRAME] = {"FRAME", read_frame},
    [WIRE_WAIT] = {"WAIT", read_wait},
    [WIRE_LAST_WAIT] = {"LAST_WAIT", read_last_wait},
    [WIRE_PAIR] = {"PAIR", read_pair},
    [WIRE_COUNTER] = {"COUNTER", read_counter},
    [WIRE_GAUGE_SAMPLES] = {"GAUGE_SAMPLES", read_counter},
    [WIRE_METADATA] = {"METADATA", read_note},
    [WIRE_SURROUNDING] = {"SURROUNDING", read_note},
    [WIRE_WARNING] = {"WARNING", read_note},
    [WIRE_SPOT] = {"SPOT", read_spot},
    [WIRE_SAMPLES] = {"SAMPLES", read_samples},
    [WIRE_FILTER] = {"FILTER", read_filter},
    [WIRE_FIRST_FILTER] = {"FIRST_FILTER", read_first_filter},
    [WIRE_HITS] = {"HITS", read_hits},
    [WIRE_FILTERED] = {"FILTERED", read_filtered},
    [WIRE_LISTING] = {"LISTING", read_listing},
    [WIRE_LINE] = {"LINE", read_line},
    [WIRE_LINES_STATE] = {"LINES_STATE", read_lines_state},
    [WIRE_COUNTERS_STATE] = {"COUNTERS_STATE", read_counters_state},
    [WIRE_COUNTED] = {"COUNTED", read_counted},
    [WIRE_TRACE_STATE] = {"TRACE_STATE", read_trace_state},
};

static bool bad_fields(const char *record_name, struct error *err)
{
    return error_set(err, ERROR_INVALID, "a field of a %s record is missing or out of range",
                     record_name);
}

bool message_next(struct wire_reader *body, struct record *record, struct error *err)
{
    struct wire_reader fields;
    for (uint64_t type; wire_next_record(body, &type, &fields);) {
        if (type >= G_N_ELEMENTS(readers) || !readers[type].read)
            continue;
        record->type = (enum wire_record)type;
        readers[type].read(&fields, record);
        body->failed = fields.failed;
        return !fields.failed || bad_fields(readers[type].name, err);
    }
    return body->failed && error_set(err, ERROR_INVALID, "the last record is cut short");
}

static bool read_preamble(struct wire_reader *reader, struct error *err)
{
    unsigned version, type;
    if (!wire_get_preamble(reader, &version, &type))
        return error_set(err, ERROR_INVALID, "it does not begin with \"" WIRE_MAGIC "\"");
    if (version != WIRE_VERSION)
        return error_set(err, ERROR_INVALID,
                         "it has wire format %u, and this daemon reads %d; use a client and a "
                         "daemon of the same release",
                         version, WIRE_VERSION);
    return type == WIRE_REPORT || error_set(err, ERROR_INVALID, "type %u is not a report", type);
}

static bool read_head(struct message *message, struct error *err)
{
    struct wire_reader fields;
    uint64_t type;
    if (!read_preamble(&message->body, err))
        return false;

    if (!wire_next_record(&message->body, &type, &fields) || type != WIRE_HEADER)
        return error_set(err, ERROR_INVALID, "a report must begin with a whole HEADER record");
    read_header(&fields, &message->header);
    if (fields.failed)
        return bad_fields("HEADER", err);
    if (!(message->header.flags & WIRE_FULL))
        return true;

    if (!wire_next_record(&message->body, &type, &fields) || type != WIRE_PROCESS)
        return error_set(err, ERROR_INVALID, "a full report must have a PROCESS record second");
    read_process(&fields, &message->process);
    return !fields.failed || bad_fields("PROCESS", err);
}

void message_decode_ahead(struct message *message)
{
    struct wire_reader rest = message->body;
    uint32_t count = 0;
    for (; count < MESSAGE_DECODED_MAX; count++) {
        if (take_quickly(&rest, &message->decoded[count]))
            continue;
        struct wire_reader after = rest;
        if (!message_next(&after, &message->decoded[count], NULL))
            break;
        rest = after;
    }
    message->decoded_count = count;
    message->decoded_bytes = (size_t)(rest.at - message->body.at);
}

bool message_open(struct message *message, const void *data, size_t size, struct error *err)
{
    memset(message, 0, offsetof(struct message, decoded));
    message->body = wire_reader_over(data, size);
    return read_head(message, err);
}
