#include "daemon/relay/spool_up.h"

#include "daemon/jobs/jobs.h"
#include "daemon/jobs/trace_ingest.h"
#include "daemon/link/link.h"
#include "daemon/relay/outflow.h"
#include "daemon/relay/spool_down.h"
#include "daemon/relay/upward.h"
#include "lib/analysis/core/trace_use.h"
#include "lib/spool/mirror.h"

#define PAUSE_US 400000 /* between rounds that nobody waits for; less than a beat */
/* Then an ended job's rest stays here. */
#define REFUSED_PATIENCE_US (INT64_C(60) * G_USEC_PER_SEC)

/* How far the trace has come: asked for, then in the spool, in a round, and at the parent. */
struct mark {
    uint64_t question; /* the parent's latest */
    bool has_ended;
    uint64_t changes; /* see trace_ingest_changes */
};

/* Counted, since the spooler may have it when the stream ends. */
struct spool_up {
    struct live_job *live; /* NULL once the stream has ended */
    uint64_t question;
    struct mark flushing, flushed, sending, sent;
    bool is_flushing;
    bool is_in_round;
    bool awaits_receipt;
    int64_t round_us;   /* when the latest began */
    int64_t refused_us; /* since when the parent has no room, or 0 */

    /* The spooler's, during an errand. */
    struct mirror_source *source;
    bool must_survey;
    bool has_batch;
    struct wire_writer batch;
};

static void clear_up(void *data)
{
    struct spool_up *up = data;
    g_clear_pointer(&up->source, mirror_source_destroy);
}

static void release(struct spool_up *up)
{
    g_rc_box_release_full(up, clear_up);
}

static struct spool_up *up_of(struct live_job *live)
{
    if (!live->outflow->spool) {
        live->outflow->spool = g_rc_box_new0(struct spool_up);
        live->outflow->spool->live = live;
    }
    return live->outflow->spool;
}

void spool_up_forget(struct live_job *live)
{
    struct spool_up *up = live->outflow ? g_steal_pointer(&live->outflow->spool) : NULL;
    if (!up)
        return;
    up->live = NULL;
    release(up);
}

static struct wire_writer frame_of(const struct spool_up *up)
{
    struct wire_writer frame = heap_writer();
    wire_put_uint(&frame, outflow_stream(up->live));
    return frame;
}

/* In the spooler's thread, so no file is read in mid-write. */
static bool read_batch(struct spool_writer *writer, void *context)
{
    struct spool_up *up = context;
    if (!up->source)
        up->source = mirror_source_create(spool_writer_dir(writer));
    if (up->must_survey)
        mirror_source_survey(up->source);
    up->has_batch = mirror_source_put(up->source, &up->batch);
    return false;
}

static void end_round(struct spool_up *up)
{
    struct live_job *live = up->live;
    const bool was_refused = mirror_source_was_refused(up->source);
    if (up->sending.question != up->sent.question) {
        struct wire_writer frame = frame_of(up);
        wire_put_uint(&frame, up->sending.question);
        peer_send(link_parent(live->daemon->link), LINK_SPOOL_FLUSHED, &frame);
    }
    up->sent = up->sending;
    up->is_in_round = false;
    up->refused_us = !was_refused ? 0 : up->refused_us ? up->refused_us : g_get_monotonic_time();
    spool_up_review(live);
    if (up->sent.has_ended)
        outflow_touch(live);
}

static void send_batch(void *context)
{
    struct spool_up *up = context;
    struct peer *parent = up->live ? link_parent(up->live->daemon->link) : NULL;
    up->awaits_receipt = parent && up->has_batch;
    if (up->awaits_receipt)
        peer_send(parent, LINK_SPOOL, &up->batch);
    else
        g_free(up->batch.data);
    if (parent && !up->has_batch && !parent->daemon->is_stopping)
        end_round(up);
    release(up);
}

static void fetch_batch(struct spool_up *up, bool is_first)
{
    up->must_survey = is_first;
    up->has_batch = false;
    up->batch = frame_of(up);
    trace_ingest_run(up->live->daemon->traces, up->live, read_batch, send_batch,
                     g_rc_box_acquire(up));
}

static void take_flushed(void *context)
{
    struct spool_up *up = context;
    up->is_flushing = false;
    up->flushed = up->flushing;
    if (up->live)
        spool_up_review(up->live);
    release(up);
}

static bool is_same(struct mark a, struct mark b)
{
    return a.question == b.question && a.has_ended == b.has_ended;
}

static bool has_leftovers(const struct spool_up *up)
{
    const bool has_given_up =
        up->sent.has_ended && up->round_us - up->refused_us > REFUSED_PATIENCE_US;
    return up->sent.changes != trace_ingest_changes(up->live->daemon->traces, up->live) ||
           (up->refused_us && !has_given_up);
}

static bool wants_round(const struct spool_up *up)
{
    return !up->round_us || !is_same(up->flushed, up->sent) ||
           (has_leftovers(up) && g_get_monotonic_time() - up->round_us > PAUSE_US);
}

void spool_up_review(struct live_job *live)
{
    if (!outflow_stream(live) || live->daemon->is_stopping ||
        (!live->outflow->spool && !job_has_trace(live->job)))
        return;
    struct spool_up *up = up_of(live);
    const struct mark wanted = {up->question, live->job->state != JOB_RUNNING, 0};
    if (!up->is_flushing && !is_same(wanted, up->flushed)) {
        up->is_flushing = true;
        up->flushing = wanted;
        spool_down_flush(live, take_flushed, g_rc_box_acquire(up));
    }
    if (up->is_in_round || !wants_round(up))
        return;
    up->is_in_round = true;
    up->round_us = g_get_monotonic_time();
    up->sending = up->flushed;
    up->sending.changes = trace_ingest_changes(live->daemon->traces, live);
    fetch_batch(up, true);
}

bool spool_up_is_owed(const struct live_job *live)
{
    if (!live->outflow || live->job->state == JOB_RUNNING || !job_has_trace(live->job))
        return false;
    const struct spool_up *up = live->outflow->spool;
    return !up || !up->sent.has_ended || up->is_in_round || has_leftovers(up);
}

void spool_up_take_receipt(struct peer *parent, struct wire_reader *fields)
{
    struct live_job *live = upward_job(parent, fields);
    struct spool_up *up = live ? live->outflow->spool : NULL;
    if (!up || !up->awaits_receipt)
        return;
    up->awaits_receipt = false;
    /* One that is cut short ends with a refusal. */
    struct wire_reader receipt = *fields;
    mirror_source_take_receipt(up->source, &receipt);
    fetch_batch(up, false);
}

void spool_up_take_flush(struct peer *parent, struct wire_reader *fields)
{
    struct live_job *live = upward_job(parent, fields);
    if (!live)
        return;
    up_of(live)->question = wire_get_uint(fields);
    spool_up_review(live);
}

void spool_up_hear_beat(struct peer *parent)
{
    const GPtrArray *jobs = jobs_all(parent->daemon->jobs);
    for (guint i = 0; i < jobs->len; i++)
        spool_up_review(jobs->pdata[i]);
}
