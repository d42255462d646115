#include "daemon/jobs/orders.h"

#include "daemon/jobs/ingest.h"
#include "daemon/jobs/relay_hooks.h"
#include "daemon/jobs/sources.h"
#include "lib/base/heap_writer.h"

static const struct order_kind *const kinds[ORDER_TYPE_COUNT] = {
    [ORDER_COUNTERS] = &counters_order,
    [ORDER_FILTER] = &filter_order,
    [ORDER_LINES] = &lines_order,
    [ORDER_TRACE] = &trace_order,
};

/* The latest is kept, so that a thousand ranks share one copy of a long order. */
static GBytes *message_for(struct live_job *live, enum order_type type, uint32_t order)
{
    struct order_message *latest = &live->latest_order;
    if (latest->bytes && latest->type == type && latest->order == order)
        return latest->bytes;
    struct wire_writer writer = heap_writer();
    wire_put_preamble(&writer, WIRE_ORDERS);
    size_t record = wire_record_begin(&writer, kinds[type]->record);
    kinds[type]->put_fields(&writer, live->job, order);
    wire_record_end(&writer, record);
    g_bytes_unref(latest->bytes);
    *latest = (struct order_message){type, order, heap_writer_finish(&writer)};
    return latest->bytes;
}

static void plan(struct source *source)
{
    struct order_book *book = &source->orders;
    const struct process *process = source_process(source);
    if (book->is_planned && book->planned_rank == process->rank)
        return;
    book->is_planned = true;
    book->planned_rank = process->rank;
    for (int type = 0; type < ORDER_TYPE_COUNT; type++)
        book->wanted[type] = kinds[type]->wanted(source->live->job, process);
}

static bool is_open(const struct source *source, enum order_type type)
{
    const uint32_t order = source->orders.wanted[type];
    return order != NO_INDEX &&
           !kinds[type]->is_answered(source->live->job, source_process(source), order);
}

bool orders_are_answered(struct source *source)
{
    plan(source);
    for (enum order_type type = 0; type < ORDER_TYPE_COUNT; type++)
        if (is_open(source, type))
            return false;
    return true;
}

/* What a process cannot take now, being stopped, is sent after its next report. */
static void send_due(struct source *source)
{
    struct order_book *book = &source->orders;
    struct live_job *live = source->live;
    const struct process *process = source_process(source);
    if (!book->route || process->ending != WIRE_RUNNING)
        return;
    plan(source);
    for (enum order_type type = 0; type < ORDER_TYPE_COUNT; type++) {
        uint32_t order = book->wanted[type];
        if (order != book->sent[type] && is_open(source, type) &&
            ingest_send(live->daemon->ingest, book->route, message_for(live, type, order)))
            book->sent[type] = order;
    }
}

void orders_follow_report(struct source *source, const void *route, size_t route_size, bool is_full)
{
    struct order_book *book = &source->orders;
    if (is_full || !book->route) {
        g_bytes_unref(book->route);
        book->route = g_bytes_new(route, route_size);
        for (int type = 0; type < ORDER_TYPE_COUNT; type++)
            book->sent[type] = NO_INDEX;
    }
    send_due(source);
}

void orders_issue(struct live_job *live)
{
    live->daemon->relay->send_orders(live);
    for (guint i = 0; i < live->sources->len; i++) {
        struct source *source = live->sources->pdata[i];
        source->orders.is_planned = false;
        send_due(source);
    }
}
