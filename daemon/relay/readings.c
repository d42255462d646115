#include "daemon/relay/readings.h"

#include <math.h>

#include "daemon/jobs/scoring.h"
#include "daemon/relay/inflow.h"
#include "daemon/relay/times.h"
#include "lib/anomaly/call_list.h"

enum reading_flag {
    HAS_EVENTS = 1,
    IS_LAST = 2,
    HAS_OPEN_CALLS = 4,
    WAS_HELD = 8
};
enum call_flag {
    IS_ESTIMATED = 1,
    IS_ASIDE = 2,
    HAS_BYTES = 4,
    IS_OPEN = 8
};

#define AMOUNT_MAX 1e18f

static inline void put_floats(struct wire_writer *out, const float *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        wire_put_float(out, values[i]);
}

static void put_call(struct wire_writer *out, const struct graph_call *call)
{
    const unsigned flags = (call->is_estimated ? IS_ESTIMATED : 0) |
                           (call->is_aside ? IS_ASIDE : 0) | (call->bytes > 0 ? HAS_BYTES : 0) |
                           (call->open_calls > 0 ? IS_OPEN : 0);
    wire_put_uint(out, (uint64_t)call->path->id << 4 | flags);
    put_floats(out, (const float[]){call->seconds, call->calls, call->bytes},
               flags & HAS_BYTES ? 3 : 2);
    if (flags & IS_OPEN)
        put_floats(out, (const float[]){call->open_calls, call->open_s}, 2);
}

static void put_figures(struct wire_writer *out, const struct graph_node *node)
{
    const struct graph_usage *usage = &node->usage;
    put_floats(out,
               (const float[]){node->covered_s, usage->cpu_s, usage->run_queue_s, usage->io_bytes,
                               usage->sleeps},
               5);
    for (uint32_t i = 0; i < node->call_count; i++)
        put_call(out, &node->calls[i]);
    for (uint32_t i = 0; i < node->edge_count; i++) {
        wire_put_uint(out, node->edges[i].to);
        put_floats(out, (const float[]){node->edges[i].messages, node->edges[i].bytes}, 2);
    }
}

void reading_put(struct wire_writer *out, const struct reading *reading)
{
    const struct graph_node *node = &reading->node;
    const unsigned flags = (reading->has_events ? HAS_EVENTS : 0) |
                           (reading->is_last ? IS_LAST : 0) | (reading->was_held ? WAS_HELD : 0) |
                           (node->has_open_calls ? HAS_OPEN_CALLS : 0);
    const size_t record = wire_record_begin(out, UPDATE_READING);
    put_uints(out, UINTS(reading->process, flags, node->state, (uint64_t)(node->rank + 1),
                         (uint64_t)reading->start_ns,
                         (uint64_t)MAX(reading->end_ns - reading->start_ns, 0),
                         node->hot_site ? node->hot_site->id + 1 : 0, node->call_count,
                         node->edge_count));
    put_figures(out, node);
    wire_record_end(out, record);
}

/* NAN stands for what is unknown. */
static float get_float(struct wire_reader *fields)
{
    const float value = wire_get_float(fields);
    return CLAMP(value, 0, AMOUNT_MAX);
}

static float get_known(struct wire_reader *fields)
{
    const float value = get_float(fields);
    return isnan(value) ? 0 : value;
}

static struct graph_call get_call(const struct inflow *inflow, struct wire_reader *fields)
{
    const uint64_t head = wire_get_below(fields, (uint64_t)inflow->paths->len << 4);
    struct graph_call call = {inflow->paths->pdata[head >> 4], .is_estimated = head & IS_ESTIMATED,
                              .is_aside = head & IS_ASIDE};
    call.seconds = get_known(fields);
    call.calls = get_known(fields);
    call.bytes = head & HAS_BYTES ? get_known(fields) : 0;
    call.open_calls = head & IS_OPEN ? get_known(fields) : 0;
    call.open_s = head & IS_OPEN ? get_known(fields) : 0;
    return call;
}

/* Each daemon numbers paths in the order in which it has met them, which is nearly always one. */
static void get_calls(const struct inflow *inflow, struct wire_reader *fields,
                      struct graph_call *calls, uint32_t count)
{
    bool is_sorted = true;
    for (uint32_t i = 0; i < count; i++) {
        calls[i] = get_call(inflow, fields);
        is_sorted &= i == 0 || call_list_order(&calls[i - 1], &calls[i]) < 0;
    }
    if (!is_sorted)
        qsort(calls, count, sizeof *calls, call_list_order);
}

static void get_figures(const struct inflow *inflow, struct wire_reader *fields,
                        struct reading *reading)
{
    struct graph_node *node = &reading->node;
    struct graph_call *calls = (struct graph_call *)(reading + 1);
    struct graph_edge *edges = (struct graph_edge *)(calls + node->call_count);
    node->covered_s = get_known(fields);
    node->usage.cpu_s = get_float(fields);
    node->usage.run_queue_s = get_float(fields);
    node->usage.io_bytes = get_float(fields);
    node->usage.sleeps = get_float(fields);
    get_calls(inflow, fields, calls, node->call_count);
    for (uint32_t i = 0; i < node->edge_count; i++) {
        edges[i].to = (uint32_t)wire_get_below(fields, INT32_MAX);
        edges[i].messages = get_known(fields);
        edges[i].bytes = get_known(fields);
    }
    node->calls = calls;
    node->edges = edges;
}

static struct reading get_head(struct inflow *inflow, struct wire_reader *fields,
                               const struct source *source)
{
    const struct process *process = source_process(source);
    const uint64_t flags = wire_get_uint(fields), room = (uint64_t)(fields->end - fields->at) / 4;
    struct reading head = {
        source->index,
        process->step,
        flags & HAS_EVENTS,
        flags & IS_LAST,
        flags & WAS_HELD,
        .node = {.host = process->host, .has_open_calls = flags & HAS_OPEN_CALLS}};
    head.node.state = (enum node_state)wire_get_below(fields, NODE_EXACT + 1);
    head.node.rank = (int32_t)wire_get_below(fields, INT32_MAX) - 1;
    head.start_ns = get_time(fields);
    head.start_ns += time_lead_in_slices(inflow, head.start_ns, source_slice_ns(source));
    head.end_ns = head.start_ns + get_time(fields);
    head.node.hot_site = inflow_get_site(inflow, fields);
    head.node.call_count = (uint32_t)wire_get_below(fields, room);
    head.node.edge_count = (uint32_t)wire_get_below(fields, room);
    return head;
}

/* A child that has much to tell may send a reading before its process. */
void inflow_take_reading(struct inflow *inflow, struct wire_reader *fields)
{
    const struct source *source = inflow_source(inflow, wire_get_uint(fields));
    if (!source)
        return;
    const struct reading head = get_head(inflow, fields, source);
    g_autofree struct reading *reading = g_malloc(reading_size(&head));
    *reading = head;
    get_figures(inflow, fields, reading);
    if (!fields->failed)
        scoring_take_reading(source, g_steal_pointer(&reading));
}
