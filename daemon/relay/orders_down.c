#include "daemon/relay/orders_down.h"

#include "daemon/relay/outflow.h"
#include "daemon/relay/replica.h"
#include "daemon/relay/times.h"
#include "daemon/relay/upward.h"
#include "lib/model/job_filters.h"

#define ID_BYTES_MAX 64

static uint64_t time_for(const struct inflow *inflow, int64_t time_ns)
{
    return (uint64_t)time_for_child(inflow, time_ns);
}

static void put_filter(const struct inflow *inflow, struct wire_writer *out,
                       const struct job_filter *filter)
{
    if (filter->version == 0)
        return;
    const size_t record = wire_record_begin(out, ORDERS_FILTER);
    put_uints(out, UINTS(filter->version, time_for(inflow, filter->set_ns)));
    put_optional(out, filter->name);
    put_optional(out, filter->ranks);
    put_blob(out, filter->text);
    wire_record_end(out, record);
}

static void put_line_switch(const struct inflow *inflow, struct wire_writer *out,
                            const struct line_switch *change)
{
    const size_t record = wire_record_begin(out, ORDERS_LINES);
    put_uints(out, UINTS(change->version, time_for(inflow, change->set_ns), change->is_on));
    wire_put_string(out, change->pattern);
    wire_record_end(out, record);
}

static void put_trace_switch(const struct inflow *inflow, struct wire_writer *out,
                             const struct trace_switch *change)
{
    const size_t record = wire_record_begin(out, ORDERS_TRACE);
    put_uints(out,
              UINTS(change->version, time_for(inflow, change->set_ns), change->is_on, change->waits,
                    (uint64_t)change->keep_ns, time_for(inflow, change->stop_ns)));
    put_optional(out, change->ranks);
    wire_record_end(out, record);
}

static void put_orders(struct inflow *inflow, struct wire_writer *out)
{
    const struct job *job = inflow->live->job;
    struct orders_told *told = &inflow->orders;
    while (told->filters < job->filters->len)
        put_filter(inflow, out, job_filter_at(job, told->filters++));
    while (told->line_switches < job->line_switches->len)
        put_line_switch(inflow, out, job_line_switch_at(job, told->line_switches++));
    while (told->trace_switches < job->trace_switches->len)
        put_trace_switch(inflow, out, job_trace_switch_at(job, told->trace_switches++));
    if (told->counters_version == job->counters_version)
        return;
    const size_t record = wire_record_begin(out, ORDERS_COUNTERS);
    wire_put_uint(out, told->counters_version = job->counters_version);
    put_optional(out, job->counters);
    put_optional(out, job->counter_regions);
    wire_record_end(out, record);
}

void orders_send_down(struct inflow *inflow)
{
    const struct live_job *live = inflow->live;
    const struct relay_pace pace = replica_pace(live);
    struct wire_writer frame = inflow_frame(inflow);
    put_optional(&frame, live->outflow ? live->outflow->root_id : live->job->id);
    put_uints(&frame, UINTS(pace.period_ms, pace.is_brief, live->job->trace_flushes));
    uint64_t head = 1;
    for (size_t i = 0; i < frame.size; i++)
        head = digest_with(head, frame.data[i]);
    const size_t head_size = frame.size;
    put_orders(inflow, &frame);
    if (head != inflow->orders.head || frame.size > head_size)
        peer_send(inflow->peer, LINK_ORDERS, &frame);
    else
        g_bytes_unref(heap_writer_finish(&frame));
    inflow->orders.head = head;
}

/* After a new connection all come again, so each is taken only if its version is new. */
struct taker {
    struct job *job;
    uint32_t lines_version; /* before this frame, since several switches may share one */
};

static void take_filter(const struct taker *taker, uint32_t version, struct wire_reader *fields)
{
    struct job *job = taker->job;
    struct job_filter filter = {version, .set_ns = get_time(fields)};
    filter.name = get_optional(fields, job);
    filter.ranks = get_optional(fields, job);
    const struct wire_string text = wire_get_string(fields);
    if (fields->failed || job_find_filter(job, version) != NO_INDEX)
        return;
    filter.text = g_bytes_new(text.text, text.length);
    job_add_filter(job, filter);
}

static void take_line_switch(const struct taker *taker, uint32_t version,
                             struct wire_reader *fields)
{
    struct line_switch change = {version, .set_ns = get_time(fields)};
    change.is_on = wire_get_uint(fields);
    change.pattern = get_text(fields, taker->job);
    if (!fields->failed && version > taker->lines_version)
        job_add_line_switch(taker->job, change);
}

static void take_trace_switch(const struct taker *taker, uint32_t version,
                              struct wire_reader *fields)
{
    struct job *job = taker->job;
    const guint count = job->trace_switches->len;
    struct trace_switch change = {version, .set_ns = get_time(fields)};
    change.is_on = wire_get_uint(fields);
    change.waits = wire_get_uint(fields);
    change.keep_ns = (int64_t)wire_get_below(fields, (uint64_t)INT64_MAX + 1);
    change.stop_ns = (int64_t)wire_get_below(fields, (uint64_t)INT64_MAX + 1);
    change.ranks = get_optional(fields, job);
    if (!fields->failed && (count == 0 || version > job_trace_switch_at(job, count - 1)->version))
        job_add_trace_switch(job, change);
}

static void take_counters(const struct taker *taker, uint32_t version, struct wire_reader *fields)
{
    const char *counters = get_text(fields, taker->job);
    const char *regions = get_optional(fields, taker->job);
    if (!fields->failed && version > taker->job->counters_version)
        job_choose_counters(taker->job, version, counters, regions);
}

static void (*const takers[])(const struct taker *, uint32_t, struct wire_reader *) = {
    [ORDERS_FILTER] = take_filter,
    [ORDERS_LINES] = take_line_switch,
    [ORDERS_TRACE] = take_trace_switch,
    [ORDERS_COUNTERS] = take_counters,
};

static void take_orders(struct job *job, struct wire_reader *records)
{
    const guint count = job->line_switches->len;
    const struct taker taker = {job, count ? job_line_switch_at(job, count - 1)->version : 0};
    struct wire_reader fields;
    for (uint64_t type; wire_next_record(records, &type, &fields);) {
        if (type >= G_N_ELEMENTS(takers) || !takers[type])
            continue;
        const uint32_t version = (uint32_t)wire_get_below(&fields, UINT32_MAX);
        fields.failed |= version == 0;
        takers[type](&taker, version, &fields);
        records->failed |= fields.failed;
    }
}

void orders_take_from_parent(struct peer *parent, struct wire_reader *fields)
{
    struct live_job *live = upward_job(parent, fields);
    if (!live)
        return;
    struct outflow *outflow = live->outflow;
    const struct wire_string id = wire_get_string(fields);
    if (id.length) {
        g_free(outflow->root_id);
        outflow->root_id = g_utf8_make_valid(id.text, (gssize)MIN(id.length, ID_BYTES_MAX));
    }
    outflow->refused_us = 0;
    outflow->pace.period_ms = (uint32_t)wire_get_below(fields, UINT32_MAX);
    outflow->pace.is_brief = wire_get_uint(fields);
    live->job->trace_flushes = (uint16_t)wire_get_uint(fields);
    take_orders(live->job, fields);
    live_job_changed(live);
    orders_issue(live);
}
