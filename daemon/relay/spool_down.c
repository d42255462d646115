#include "daemon/relay/spool_down.h"

#include "daemon/jobs/jobs.h"
#include "daemon/jobs/trace_ingest.h"
#include "daemon/relay/clocks.h"
#include "daemon/relay/replica.h"
#include "lib/analysis/core/trace_use.h"
#include "lib/spool/mirror.h"

/* With a child that is connected but sends nothing, as on a stuck disk. */
#define PATIENCE_MS 15000

struct flush {
    struct live_job *live;
    void (*done)(void *context);
    void *context;
};

struct question {
    uint64_t number;
    struct flush *flush; /* counted; or NULL */
};

struct spool_down {
    struct inflow *inflow;
    struct taking *taking; /* the batch that the spooler has, or NULL */
    uint64_t clock_id;
    uint64_t probes_told;
    GQueue questions;
    uint64_t asked;
    int64_t asked_us;
    struct event *patience;
};

struct taking {
    struct spool_down *down; /* NULL once that is gone */
    GBytes *batch;
    GBytes *probes; /* or NULL */
    uint64_t clock_id;
    uint64_t probes_told;
    uint64_t events_before;
    struct wire_writer receipt;
    bool is_malformed;
};

static void flush_own(void *data)
{
    const struct flush *flush = data;
    trace_ingest_flush(flush->live->daemon->traces, flush->live, flush->done, flush->context);
}

static void settle_up_to(struct spool_down *down, uint64_t number)
{
    for (struct question *first;
         (first = g_queue_peek_head(&down->questions)) && first->number <= number;) {
        if (first->flush)
            g_rc_box_release_full(first->flush, flush_own);
        g_free(g_queue_pop_head(&down->questions));
    }
    if (!down->questions.length)
        evtimer_del(down->patience);
}

static void give_up(evutil_socket_t fd G_GNUC_UNUSED, short events G_GNUC_UNUSED, void *down)
{
    settle_up_to(down, UINT64_MAX);
}

static struct spool_down *down_of(struct inflow *inflow)
{
    if (inflow->spool)
        return inflow->spool;
    struct spool_down *down = inflow->spool = g_new(struct spool_down, 1);
    *down = (struct spool_down){
        .inflow = inflow,
        .clock_id = (uint64_t)g_random_int() << 32 | g_random_int(),
        .patience = evtimer_new(inflow->live->daemon->base, give_up, down),
    };
    return down;
}

void spool_down_forget(struct inflow *inflow)
{
    struct spool_down *down = g_steal_pointer(&inflow->spool);
    if (!down)
        return;
    if (down->taking)
        down->taking->down = NULL;
    settle_up_to(down, UINT64_MAX);
    event_free(down->patience);
    g_free(down);
}

static void ask(struct spool_down *down, struct flush *flush)
{
    const struct question question = {++down->asked, flush ? g_rc_box_acquire(flush) : NULL};
    g_queue_push_tail(&down->questions, g_memdup2(&question, sizeof question));
    down->asked_us = g_get_monotonic_time();
    if (!evtimer_pending(down->patience, NULL))
        timer_start(down->patience, PATIENCE_MS);
    struct wire_writer frame = inflow_frame(down->inflow);
    wire_put_uint(&frame, question.number);
    peer_send(down->inflow->peer, LINK_SPOOL_FLUSH, &frame);
}

void spool_down_flush(struct live_job *live, void (*done)(void *context), void *context)
{
    const GPtrArray *inflows = replica_inflows(live);
    struct flush *flush = g_rc_box_new(struct flush);
    *flush = (struct flush){live, done, context};
    for (guint i = 0; inflows && i < inflows->len; i++)
        ask(down_of(inflows->pdata[i]), flush);
    g_rc_box_release_full(flush, flush_own);
}

bool spool_down_awaits(struct live_job *live, int64_t since_us)
{
    const GPtrArray *inflows = job_has_trace(live->job) ? replica_inflows(live) : NULL;
    bool awaits = false;
    for (guint i = 0; inflows && i < inflows->len; i++) {
        struct spool_down *down = down_of(inflows->pdata[i]);
        if (down->asked_us < since_us)
            ask(down, NULL);
        awaits |= down->questions.length > 0;
    }
    return awaits;
}

void spool_down_take_flushed(struct peer *child, struct wire_reader *fields)
{
    struct inflow *inflow = inflow_find(child, wire_get_uint(fields));
    if (inflow)
        settle_up_to(down_of(inflow), wire_get_uint(fields));
}

/* In the spooler's thread. The clock comes first, so that a reader never has events without it. */
static bool write_batch(struct spool_writer *writer, void *context)
{
    struct taking *taking = context;
    struct wire_reader batch =
        wire_reader_over(g_bytes_get_data(taking->batch, NULL), g_bytes_get_size(taking->batch));
    if (taking->probes && !spool_writer_add_clock(writer, taking->clock_id, taking->probes))
        taking->probes_told = 0;
    mirror_take(writer, &batch, &taking->receipt);
    taking->is_malformed = batch.failed;
    return true;
}

/* Events of a host that was lost when the job ended belong in its archive all the same. */
static void renew_archive(const struct spool_down *down, uint64_t events_before)
{
    struct live_job *live = down->inflow->live;
    if (live->job->state == JOB_RUNNING || live->job->spool_events == events_before ||
        down->questions.length)
        return;
    live->archive.end_is_seen_to = false;
    archiver_review(live);
}

static void answer(struct spool_down *down, struct taking *taking)
{
    down->taking = NULL;
    down->probes_told = taking->probes_told;
    if (taking->is_malformed)
        peer_drop(down->inflow->peer, "a batch of its trace is malformed");
    peer_send(down->inflow->peer, LINK_SPOOL_RECEIPT, &taking->receipt);
    if (down->questions.length)
        timer_start(down->patience, PATIENCE_MS);
    renew_archive(down, taking->events_before);
}

static void finish_batch(void *context)
{
    g_autofree struct taking *taking = context;
    if (taking->down)
        answer(taking->down, taking);
    else
        g_free(taking->receipt.data);
    g_bytes_unref(taking->batch);
    g_bytes_unref(taking->probes);
}

void spool_down_take_batch(struct peer *child, struct wire_reader *fields)
{
    const uint64_t stream = wire_get_uint(fields);
    struct inflow *inflow = inflow_find(child, stream);
    if (!inflow) { /* the job has left memory, and the child would wait for a receipt for ever */
        inflow_refuse(child, stream, "");
        return;
    }
    struct spool_down *down = down_of(inflow);
    fields->failed |= down->taking || fields->at == fields->end;
    if (fields->failed)
        return;
    jobs_keep(child->daemon->jobs, inflow->live);
    struct taking *taking = down->taking = g_new(struct taking, 1);
    *taking = (struct taking){
        .down = down,
        .batch = g_bytes_new(fields->at, (size_t)(fields->end - fields->at)),
        .clock_id = down->clock_id,
        .probes_told = down->probes_told,
        .events_before = inflow->live->job->spool_events,
        .receipt = inflow_frame(inflow),
    };
    taking->probes = clocks_news(child, inflow->live->job, &taking->probes_told);
    trace_ingest_run(child->daemon->traces, inflow->live, write_batch, finish_batch, taking);
}
