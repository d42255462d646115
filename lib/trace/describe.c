#include "lib/trace/describe.h"

static const char *const type_names[] = {
    [TRACE_ON] = "on",
    [TRACE_OFF] = "off",
    [TRACE_ENTER] = "enter",
    [TRACE_LEAVE] = "leave",
    [TRACE_VALUE] = "value",
    [TRACE_SEND] = "send",
    [TRACE_RECEIVE] = "receive",
    [TRACE_RECEIVE_POSTED] = "receive_posted",
    [TRACE_SEND_DONE] = "send_done",
    [TRACE_CANCELLED] = "cancelled",
    [TRACE_COLLECTIVE_POSTED] = "collective_posted",
    [TRACE_COLLECTIVE_BEGIN] = "collective_begin",
    [TRACE_COLLECTIVE_END] = "collective_end",
    [TRACE_ONE_SIDED] = "one_sided",
};

static const char *const collective_names[COLLECTIVE_COUNT] = {
    [COLLECTIVE_BARRIER] = "barrier",
    [COLLECTIVE_BCAST] = "bcast",
    [COLLECTIVE_GATHER] = "gather",
    [COLLECTIVE_GATHERV] = "gatherv",
    [COLLECTIVE_SCATTER] = "scatter",
    [COLLECTIVE_SCATTERV] = "scatterv",
    [COLLECTIVE_ALLGATHER] = "allgather",
    [COLLECTIVE_ALLGATHERV] = "allgatherv",
    [COLLECTIVE_ALLTOALL] = "alltoall",
    [COLLECTIVE_ALLTOALLV] = "alltoallv",
    [COLLECTIVE_ALLTOALLW] = "alltoallw",
    [COLLECTIVE_ALLREDUCE] = "allreduce",
    [COLLECTIVE_REDUCE] = "reduce",
    [COLLECTIVE_REDUCE_SCATTER] = "reduce_scatter",
    [COLLECTIVE_SCAN] = "scan",
    [COLLECTIVE_EXSCAN] = "exscan",
    [COLLECTIVE_REDUCE_SCATTER_BLOCK] = "reduce_scatter_block",
    [COLLECTIVE_CREATE] = "create",
    [COLLECTIVE_DESTROY] = "destroy",
    [COLLECTIVE_ALLOCATE] = "allocate",
    [COLLECTIVE_DEALLOCATE] = "deallocate",
    [COLLECTIVE_ALLOCATE_WINDOW] = "allocate_window",
    [COLLECTIVE_FREE_WINDOW] = "free_window",
    [COLLECTIVE_NEIGHBOURS] = "neighbours",
};

static const char *const one_sided_names[ONE_SIDED_COUNT] = {
    [ONE_SIDED_PUT] = "put",
    [ONE_SIDED_GET] = "get",
    [ONE_SIDED_ACCUMULATE] = "accumulate",
    [ONE_SIDED_FETCH_AND_ACCUMULATE] = "fetch_and_accumulate",
    [ONE_SIDED_COMPARE_AND_SWAP] = "compare_and_swap",
    [ONE_SIDED_LOCK_SHARED] = "lock_shared",
    [ONE_SIDED_LOCK_EXCLUSIVE] = "lock_exclusive",
    [ONE_SIDED_UNLOCK] = "unlock",
    [ONE_SIDED_FLUSH] = "flush",
    [ONE_SIDED_OPEN_EPOCH] = "open_epoch",
    [ONE_SIDED_CLOSE_EPOCH] = "close_epoch",
};

static const struct {
    enum trace_call_flag flag;
    const char *key;
} call_flags[] = {
    {CALL_CONTINUED, "continued"},
    {CALL_WITHDRAWN, "withdrawn"},
    {CALL_CUT, "cut"},
    {CALL_REWOUND, "rewound"},
};

const char *trace_event_type_name(enum trace_event_type type)
{
    return type_names[type];
}

const char *trace_event_name(const struct trace *trace, const struct trace_event *event)
{
    switch (event->type) {
    case TRACE_ENTER:
    case TRACE_LEAVE:
        return TRACE_REGION(trace, event->call.region)->name;
    case TRACE_VALUE:
        return TRACE_METRIC(trace, event->value.metric)->name;
    case TRACE_COLLECTIVE_END:
        return collective_names[event->collective.operation];
    case TRACE_ONE_SIDED:
        return one_sided_names[event->one_sided.operation];
    default:
        return NULL;
    }
}

static void add(struct details *details, struct detail detail)
{
    details->items[details->count++] = detail;
}

static void add_count(struct details *details, const char *key, uint64_t count)
{
    add(details, (struct detail){key, DETAIL_INTEGER, .integer = (int64_t)MIN(count, INT64_MAX)});
}

static void add_unless_zero(struct details *details, const char *key, uint64_t number)
{
    if (number)
        add_count(details, key, number);
}

/* For ranks and tags. */
static void add_unless_negative(struct details *details, const char *key, int32_t number)
{
    if (number >= 0)
        add_count(details, key, (uint64_t)number);
}

static void add_comm(struct details *details, const struct trace *trace, uint32_t index)
{
    if (index == TRACE_NONE)
        return;
    const struct trace_comm *comm = TRACE_COMM(trace, index);
    if (comm->name && *comm->name)
        add(details, (struct detail){"comm", DETAIL_TEXT, .text = comm->name});
    add_count(details, "comm_size", trace_comm_size(comm));
}

static void add_message(struct details *details, const struct trace *trace,
                        const struct trace_event *event)
{
    add_unless_negative(details, "peer", event->message.peer);
    add_unless_negative(details, "tag", event->message.tag);
    add_count(details, "bytes", event->message.bytes);
    add_comm(details, trace, event->message.comm);
    add_unless_zero(details, "request", event->message.request);
}

static void add_collective(struct details *details, const struct trace *trace,
                           const struct trace_event *event)
{
    add_unless_zero(details, "number", event->collective.number);
    add_unless_negative(details, "root", event->collective.root);
    add_count(details, "bytes_sent", event->collective.bytes_sent);
    add_count(details, "bytes_received", event->collective.bytes_received);
    add_comm(details, trace, event->collective.comm);
    add_unless_zero(details, "request", event->collective.request);
}

static void add_one_sided(struct details *details, const struct trace *trace,
                          const struct trace_event *event)
{
    add_unless_negative(details, "peer", event->one_sided.target);
    add_count(details, "bytes_sent", event->one_sided.bytes_sent);
    add_count(details, "bytes_received", event->one_sided.bytes_received);
    add_comm(details, trace, event->one_sided.window);
}

void trace_event_details(const struct trace *trace, const struct trace_event *event,
                         struct details *details)
{
    details->count = 0;
    switch (event->type) {
    case TRACE_ON:
        break;
    case TRACE_OFF:
        add_unless_zero(details, "lost_events", event->lost_events);
        break;
    case TRACE_ENTER:
    case TRACE_LEAVE:
        for (size_t i = 0; i < G_N_ELEMENTS(call_flags); i++)
            if (event->call.flags & call_flags[i].flag)
                add(details, (struct detail){.key = call_flags[i].key, .type = DETAIL_FLAG});
        break;
    case TRACE_VALUE:
        add(details, (struct detail){"value", DETAIL_REAL, .real = event->value.amount});
        break;
    case TRACE_SEND:
    case TRACE_RECEIVE:
        add_message(details, trace, event);
        break;
    case TRACE_COLLECTIVE_BEGIN:
        add_comm(details, trace, event->collective.comm);
        break;
    case TRACE_COLLECTIVE_END:
        add_collective(details, trace, event);
        break;
    case TRACE_ONE_SIDED:
        add_one_sided(details, trace, event);
        break;
    default:
        add_unless_zero(details, "request", event->request);
    }
}
