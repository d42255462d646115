#include "daemon/jobs/batch.h"

#include "daemon/jobs/batch_apply.h"
#include "daemon/jobs/relay_hooks.h"
#include "daemon/jobs/sources.h"
#include "daemon/sockets/gathering.h"
#include "lib/anomaly/reading.h"

/* A job's weight is that of one round of its reports. Below this they are cheap enough as they
 * come: it is about 50 ranks with 200 active paths each. */
#define CROWDED_WEIGHT (256 << 10)
#define WEIGHT_OF_REPORT 1000 /* beside its bytes */
#define BYTES_MAX (16 << 20)

struct batch {
    GByteArray *bytes;
    uint64_t weight;
    struct event *timer;
    int64_t due_us;
};

static bool is_crowded(const struct batch *batch)
{
    return batch && batch->weight > CROWDED_WEIGHT;
}

static void release_source(struct source *source)
{
    struct held_reports *held = &source->held;
    struct report_bytes reports[BATCH_REPORTS_MAX];
    const uint32_t count = held->count;
    if (count == 0)
        return;
    source->live->daemon->relay->before_batch(source->live);
    for (uint32_t i = 0; i < count; i++)
        reports[i] = (struct report_bytes){
            source->live->batch->bytes->data + held->places[i].offset, held->places[i].size};
    held->count = 0;
    batch_apply(source, reports, count);
}

void batch_release(struct live_job *live)
{
    struct batch *batch = live->batch;
    if (!batch || batch->bytes->len == 0)
        return;
    evtimer_del(batch->timer);
    for (guint i = 0; i < live->sources->len; i++)
        release_source(live->sources->pdata[i]);
    batch->bytes->len = 0;
    if (!is_crowded(batch))
        g_free(g_byte_array_steal(batch->bytes, NULL));
}

static void on_timer(evutil_socket_t fd G_GNUC_UNUSED, short events G_GNUC_UNUSED, void *live)
{
    batch_release(live);
}

static void weigh(struct source *source, uint32_t weight)
{
    struct live_job *live = source->live;
    if (!live->batch) {
        live->batch = g_new(struct batch, 1);
        *live->batch = (struct batch){g_byte_array_new(),
                                      .timer = evtimer_new(live->daemon->base, on_timer, live)};
    }
    live->batch->weight += (uint64_t)weight - source->held.weight;
    source->held.weight = weight;
}

/* Nothing waits that decides the state of a job, or that somebody is waiting for. */
static bool may_wait(struct source *source, const struct header_record *header)
{
    const struct process *process = source_process(source);
    return is_crowded(source->live->batch) && source->live->job->state == JOB_RUNNING &&
           header->sequence == process->sequence + source->held.count + 1 &&
           !(header->flags & WIRE_WANT_ACK) && header->rank == process->rank &&
           process->ending == WIRE_RUNNING && process->slice_ns < READING_HELD_MAX_NS / 2 &&
           orders_are_answered(source);
}

/* The timer falls between two rounds, so that all processes have the same slices in a batch. */
static void keep(struct source *source, const void *data, uint32_t size)
{
    struct batch *batch = source->live->batch;
    struct held_reports *held = &source->held;
    if (held->count == BATCH_REPORTS_MAX || batch->bytes->len + size > BYTES_MAX)
        batch_release(source->live);
    if (batch->bytes->len == 0) {
        const int64_t slice_ns = source_process(source)->slice_ns;
        const int64_t wait_ms =
            (READING_HELD_MAX_NS - gathering_renew(slice_ns) - slice_ns / 2) / 1000000;
        timer_start(batch->timer, wait_ms);
        batch->due_us = g_get_monotonic_time() + 1000 * wait_ms;
    }
    held->places[held->count].offset = batch->bytes->len;
    held->places[held->count++].size = size;
    g_byte_array_append(batch->bytes, data, size);
}

bool batch_hold(struct source *source, const struct message *message, const void *data, size_t size)
{
    const struct header_record *header = &message->header;
    const bool is_usual = !(header->flags & WIRE_FULL) && header->ending == WIRE_RUNNING &&
                          source->names && size <= BYTES_MAX / BATCH_REPORTS_MAX;
    weigh(source, is_usual ? (uint32_t)size + WEIGHT_OF_REPORT : 0);
    if (!is_usual || !may_wait(source, header)) {
        release_source(source);
        return false;
    }
    keep(source, data, (uint32_t)size);
    return true;
}

void batch_leave(struct source *source)
{
    release_source(source);
    weigh(source, 0);
}

int64_t batch_delay_ns(const struct live_job *live)
{
    return is_crowded(live->batch) ? READING_HELD_MAX_NS : 0;
}

int64_t batch_remaining_ms(const struct live_job *live)
{
    if (!batch_bytes(live))
        return 0;
    return MAX(live->batch->due_us - g_get_monotonic_time(), 0) / 1000 + 1;
}

size_t batch_bytes(const struct live_job *live)
{
    return live->batch ? live->batch->bytes->len : 0;
}

void batch_forget(struct live_job *live)
{
    struct batch *batch = g_steal_pointer(&live->batch);
    if (!batch)
        return;
    event_free(batch->timer);
    g_byte_array_unref(batch->bytes);
    g_free(batch);
}
