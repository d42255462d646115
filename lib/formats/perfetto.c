/* Each location is a sequence of packets with names of its own; the reader sorts them by time. */
#include "lib/formats/perfetto.h"

#include <errno.h>
#include <stdio.h>

#include "lib/base/heap_writer.h"
#include "lib/formats/perfetto_fields.h"
#include "lib/formats/perfetto_tracks.h"
#include "lib/formats/protobuf.h"
#include "lib/formats/sink.h"
#include "lib/model/definitions.h"
#include "lib/trace/channels.h"
#include "lib/trace/describe.h"

#define BUFFER_BYTES (1u << 20)
#define GAP_NAME "(events lost)"

struct writing {
    struct trace *trace;
    FILE *file;
    struct wire_writer out;
    struct channels *channels;
    struct progress *progress;
    uint64_t events;
    uint64_t expected_events;
    uint64_t counter_tracks;
    GArray *named_in; /* uint32_t: for each region, the latest sequence that has defined it */

    uint32_t location;
    GHashTable *counters; /* its metrics to their tracks */
    bool is_in_gap;
    int64_t latest_ns;
};

struct open_event {
    size_t packet;
    size_t event;
};

static uint32_t sequence_of(const struct writing *writing)
{
    return writing->location + 1;
}

static size_t begin_packet(struct writing *writing, enum perfetto_sequence_flag flag)
{
    const size_t packet = protobuf_begin(&writing->out, FILE_PACKET);
    protobuf_uint(&writing->out, PACKET_SEQUENCE, sequence_of(writing));
    protobuf_uint(&writing->out, PACKET_FLAGS, flag);
    return packet;
}

static struct open_event begin_event(struct writing *writing, enum perfetto_event_type type)
{
    struct open_event open = {.packet = begin_packet(writing, SEQUENCE_NEEDS_STATE)};
    protobuf_uint(&writing->out, PACKET_TIMESTAMP, (uint64_t)MAX(writing->latest_ns, 0));
    open.event = protobuf_begin(&writing->out, PACKET_EVENT);
    protobuf_uint(&writing->out, EVENT_TYPE, type);
    return open;
}

static void end_event(struct writing *writing, struct open_event open)
{
    protobuf_end(&writing->out, open.event);
    protobuf_end(&writing->out, open.packet);
}

static void put_entry(struct wire_writer *out, unsigned list, uint64_t id, const char *text,
                      uint32_t line)
{
    const size_t entry = protobuf_begin(out, list);
    protobuf_uint(out, ENTRY_ID, id);
    protobuf_string(out, ENTRY_TEXT, text);
    if (line)
        protobuf_uint(out, ENTRY_LINE, line);
    protobuf_end(out, entry);
}

static void begin_sequence(struct writing *writing)
{
    struct wire_writer *out = &writing->out;
    const size_t packet = begin_packet(writing, SEQUENCE_IS_FRESH);
    if (!TRACE_LOCATION(writing->trace, writing->location)->is_for_values) {
        const size_t defaults = protobuf_begin(out, PACKET_DEFAULTS);
        const size_t of_events = protobuf_begin(out, DEFAULTS_OF_EVENTS);
        protobuf_uint(out, DEFAULT_TRACK, perfetto_thread_track(writing->trace, writing->location));
        protobuf_end(out, of_events);
        protobuf_end(out, defaults);
        const size_t interned = protobuf_begin(out, PACKET_INTERNED);
        for (unsigned kind = WIRE_ROOT; kind < WIRE_KIND_COUNT; kind++)
            put_entry(out, INTERNED_CATEGORY, kind, region_kind_name(kind), 0);
        protobuf_end(out, interned);
    }
    protobuf_end(out, packet);
}

static void define_region(struct writing *writing, uint32_t index)
{
    if (index >= writing->named_in->len)
        g_array_set_size(writing->named_in, index + 1);
    uint32_t *named_in = &g_array_index(writing->named_in, uint32_t, index);
    if (*named_in == sequence_of(writing))
        return;
    *named_in = sequence_of(writing);
    const struct trace_region *region = TRACE_REGION(writing->trace, index);
    const size_t packet = begin_packet(writing, SEQUENCE_NEEDS_STATE);
    const size_t interned = protobuf_begin(&writing->out, PACKET_INTERNED);
    put_entry(&writing->out, INTERNED_NAME, (uint64_t)index + 1, region->name, 0);
    if (region->file)
        put_entry(&writing->out, INTERNED_SOURCE, (uint64_t)index + 1, region->file, region->line);
    protobuf_end(&writing->out, interned);
    protobuf_end(&writing->out, packet);
}

static void put_details(struct writing *writing, const struct trace_event *event)
{
    struct wire_writer *out = &writing->out;
    struct details details;
    trace_event_details(writing->trace, event, &details);
    for (const struct detail *at = details.items; at < details.items + details.count; at++) {
        const size_t annotation = protobuf_begin(out, EVENT_ANNOTATION);
        protobuf_string(out, ANNOTATION_NAME, at->key);
        if (at->type == DETAIL_FLAG)
            protobuf_uint(out, ANNOTATION_BOOL, true);
        else if (at->type == DETAIL_TEXT)
            protobuf_string(out, ANNOTATION_STRING, at->text);
        else if (at->type == DETAIL_INTEGER)
            protobuf_uint(out, ANNOTATION_INTEGER, (uint64_t)at->integer);
        else
            protobuf_double(out, ANNOTATION_DOUBLE, at->real);
        protobuf_end(out, annotation);
    }
}

static void put_call(struct writing *writing, const struct trace_event *event)
{
    const bool enters = event->type == TRACE_ENTER;
    if (enters)
        define_region(writing, event->call.region);
    const struct open_event open = begin_event(writing, enters ? SLICE_BEGIN : SLICE_END);
    const struct trace_region *region = TRACE_REGION(writing->trace, event->call.region);
    if (enters) {
        protobuf_uint(&writing->out, EVENT_NAME_ID, (uint64_t)event->call.region + 1);
        protobuf_uint(&writing->out, EVENT_CATEGORY_ID, MAX(region->kind, WIRE_ROOT));
    }
    if (enters && region->file)
        protobuf_uint(&writing->out, EVENT_SOURCE_ID, (uint64_t)event->call.region + 1);
    if (event->call.flags)
        put_details(writing, event);
    end_event(writing, open);
}

static void put_value(struct writing *writing, const struct trace_event *event)
{
    void *metric = GUINT_TO_POINTER(event->value.metric);
    uint64_t track = GPOINTER_TO_SIZE(g_hash_table_lookup(writing->counters, metric));
    if (!track) {
        track = perfetto_put_counter_track(&writing->out, writing->trace, writing->location,
                                           event->value.metric, writing->counter_tracks++);
        g_hash_table_insert(writing->counters, metric, GSIZE_TO_POINTER(track));
    }
    const struct open_event open = begin_event(writing, COUNTER_SAMPLE);
    protobuf_uint(&writing->out, EVENT_TRACK, track);
    protobuf_double(&writing->out, EVENT_COUNTER_VALUE, event->value.amount);
    end_event(writing, open);
}

/* An arrow runs from the instant of the send to that of the receive. */
static void put_instant(struct writing *writing, const struct trace_event *event)
{
    const char *name = trace_event_name(writing->trace, event);
    const struct open_event open = begin_event(writing, INSTANT);
    protobuf_string(&writing->out, EVENT_NAME, name ? name : trace_event_type_name(event->type));
    put_details(writing, event);
    struct message_id id;
    if ((event->type == TRACE_SEND || event->type == TRACE_RECEIVE) &&
        channels_identify(writing->channels, writing->location, event, &id))
        protobuf_fixed64(&writing->out, event->type == TRACE_SEND ? EVENT_FLOW : EVENT_FLOW_END,
                         ((uint64_t)id.channel + 1) << 32 | (uint32_t)id.number);
    end_event(writing, open);
}

static void begin_gap(struct writing *writing, const struct trace_event *event)
{
    const struct open_event open = begin_event(writing, SLICE_BEGIN);
    protobuf_string(&writing->out, EVENT_NAME, GAP_NAME);
    put_details(writing, event);
    end_event(writing, open);
    writing->is_in_gap = true;
}

static void end_gap(struct writing *writing)
{
    if (writing->is_in_gap)
        end_event(writing, begin_event(writing, SLICE_END));
    writing->is_in_gap = false;
}

static void put_event(struct writing *writing, const struct trace_event *event)
{
    writing->latest_ns = event->time_ns;
    end_gap(writing);
    switch (event->type) {
    case TRACE_ENTER:
    case TRACE_LEAVE:
        put_call(writing, event);
        break;
    case TRACE_VALUE:
        put_value(writing, event);
        break;
    case TRACE_OFF:
        if (event->lost_events)
            begin_gap(writing, event);
        break;
    case TRACE_SEND:
    case TRACE_RECEIVE:
    case TRACE_COLLECTIVE_END:
    case TRACE_ONE_SIDED:
        put_instant(writing, event);
        break;
    default: /* the call around it says as much */
        break;
    }
}

static bool flush(struct writing *writing, struct error *err)
{
    const size_t size = writing->out.size;
    writing->out.size = 0;
    progress_tell(writing->progress, MIN(writing->events, writing->expected_events),
                  writing->expected_events);
    return !size || fwrite(writing->out.data, 1, size, writing->file) == size ||
           error_set(err, ERROR_FAILED, "%s", g_strerror(errno));
}

static bool put_location(struct writing *writing, struct error *err)
{
    struct trace_cursor *cursor = writing->trace->open(writing->trace, writing->location, err);
    if (!cursor)
        return false;
    g_hash_table_remove_all(writing->counters);
    begin_sequence(writing);
    enum trace_read got;
    for (struct trace_event event; (got = cursor->next(cursor, &event, err)) == TRACE_GOT_ONE;) {
        put_event(writing, &event);
        writing->events++;
        if (writing->out.size >= BUFFER_BYTES && !flush(writing, err))
            break;
    }
    end_gap(writing);
    cursor->close(cursor);
    return got == TRACE_ENDED;
}

static bool put_trace(struct writing *writing, struct error *err)
{
    const struct trace *trace = writing->trace;
    for (uint32_t i = 0; i < trace->locations->len; i++)
        writing->expected_events += TRACE_LOCATION(trace, i)->events;
    perfetto_put_tracks(&writing->out, trace);
    for (; writing->location < trace->locations->len; writing->location++)
        if (!put_location(writing, err))
            return false;
    return flush(writing, err);
}

bool perfetto_write(struct trace *trace, const char *path, struct progress *progress,
                    struct error *err)
{
    FILE *file = sink_open(path, err);
    if (!file)
        return false;
    g_autoptr(GArray) named_in = g_array_new(FALSE, TRUE, sizeof(uint32_t));
    g_autoptr(GHashTable) counters = g_hash_table_new(NULL, NULL);
    struct writing writing = {
        .trace = trace,
        .file = file,
        .out = heap_writer(),
        .channels = channels_create(trace),
        .progress = progress,
        .named_in = named_in,
        .counters = counters,
    };
    bool is_written = put_trace(&writing, err);
    is_written &= sink_close(file, is_written ? err : NULL);
    channels_destroy(writing.channels);
    g_bytes_unref(heap_writer_finish(&writing.out));
    return is_written;
}
