#include "daemon/relay/outflow.h"

#include "daemon/jobs/jobs.h"
#include "daemon/jobs/sources.h"
#include "daemon/link/link.h"
#include "daemon/relay/brief.h"
#include "daemon/relay/clocks.h"
#include "daemon/relay/readings.h"
#include "daemon/relay/spool_up.h"
#include "daemon/relay/unsent.h"
#include "lib/model/hosts.h"

#define GATHER_MS 20 /* for the reports of one slice */
#define BACKLOG_MAX (2u << 20)
#define FRAME_BYTES (128u << 10) /* so that the parent's loop is never held for long */
#define READINGS_BYTES_MAX (1u << 20)
#define LATE_NS INT64_C(2000000000)
#define RETRY_US (INT64_C(10) * G_USEC_PER_SEC)
#define PARTIAL "these figures are partial: "

static void clear_told(void *told)
{
    g_clear_pointer(&((struct told *)told)->threads, g_array_unref);
}

static struct stream *stream_create(struct peer *parent)
{
    struct stream *stream = g_new(struct stream, 1);
    *stream = (struct stream){
        .number = GPOINTER_TO_SIZE(peer_state(parent, "streams")) + 1,
        .told = g_array_new(FALSE, TRUE, sizeof(struct told)),
        .warnings = g_hash_table_new(NULL, NULL),
        .readings = heap_writer(),
    };
    peer_set_state(parent, "streams", GSIZE_TO_POINTER(stream->number), NULL);
    g_array_set_clear_func(stream->told, clear_told);
    glossary_init(&stream->glossary);
    return stream;
}

void outflow_reset(struct outflow *outflow)
{
    struct stream *stream = g_steal_pointer(&outflow->stream);
    if (!stream)
        return;
    spool_up_forget(outflow->live);
    glossary_clear(&stream->glossary);
    g_array_unref(stream->told);
    g_hash_table_unref(stream->warnings);
    g_bytes_unref(heap_writer_finish(&stream->readings));
    g_free(stream);
}

/* That of a lone process is made of its pid, which other hosts give out too. */
char *outflow_token(const struct job *job)
{
    if (g_str_has_prefix(job->token, "process:") && !strchr(job->token, '@'))
        return g_strdup_printf("%s@%.128s", job->token, job->host);
    return g_strdup(job->token);
}

static void put_announcement(struct outflow *outflow, struct wire_writer *out)
{
    const struct job *job = outflow->live->job;
    g_autofree char *token = outflow_token(job);
    const bool is_late = outflow->was_announced || job_now_ns(job) - job->start_ns > LATE_NS;
    const size_t record = wire_record_begin(out, UPDATE_JOB);
    put_uints(out, UINTS(job->uid, (uint64_t)job->start_ns));
    wire_put_int(out, job->epoch_ns);
    wire_put_uint(out, is_late);
    wire_put_string(out, token);
    wire_put_string(out, job->command);
    wire_record_end(out, record);
    outflow->was_announced = true;
}

static void put_hosts(struct stream *stream, const struct job *job, struct wire_writer *out)
{
    for (guint i = 0; i < job->hosts->len; i++) {
        const struct host *host = job_host_at(job, i);
        if (!stream->hosts_revision || host->revision > stream->hosts_revision)
            put_strings(out, UPDATE_HOST, host->name, host->via);
    }
    stream->hosts_revision = job->revision;
}

/* Those about this daemon's own copy of the job are nothing to the parent. */
static void put_notes(struct stream *stream, const struct job *job, struct wire_writer *out)
{
    for (; stream->settings < job->settings->len; stream->settings++) {
        const struct metadatum *setting =
            &g_array_index(job->settings, struct metadatum, stream->settings);
        put_strings(out, UPDATE_SETTING, setting->key, setting->value);
    }
    for (guint i = 0; i < job->warnings->len; i++) {
        char *text = job->warnings->pdata[i];
        if (g_hash_table_add(stream->warnings, text) && !g_str_has_prefix(text, PARTIAL) &&
            !g_str_has_prefix(text, UNSAVED_WARNING))
            put_strings(out, UPDATE_WARNING, g_str_has_prefix(text, "on ") ? NULL : job->host,
                        text);
    }
}

static void set_stored(struct outflow *outflow, bool is_stored)
{
    if (outflow->is_stored != is_stored)
        unsent_mark(outflow->live, !is_stored);
    outflow->is_stored = is_stored;
}

static void put_news(struct outflow *outflow, struct wire_writer *out)
{
    struct stream *stream = outflow->stream;
    const struct job *job = outflow->live->job;
    put_hosts(stream, job, out);
    put_notes(stream, job, out);
    if (outflow->model && !stream->has_model)
        put_strings(out, UPDATE_MODEL, NULL, outflow->model);
    stream->has_model = outflow->model != NULL;
    outflow_put_processes(outflow, out, FRAME_BYTES);
    wire_put_bytes(out, stream->readings.data, stream->readings.size);
    stream->readings.size = 0;
    if (out->size) {
        stream->has_asked = false;
        set_stored(outflow, false);
    }
    if (job->state != JOB_RUNNING && !stream->has_more && !stream->has_asked &&
        !spool_up_is_owed(outflow->live)) {
        stream->has_asked = true;
        stream->question++;
        put_record(out, UPDATE_CONFIRM, UINTS(stream->question));
    }
}

static void send_update(struct outflow *outflow, struct peer *parent)
{
    const bool is_first = !outflow->stream;
    struct wire_writer news = heap_writer();
    if (is_first)
        outflow->stream = stream_create(parent);
    put_news(outflow, &news);
    g_autoptr(GBytes) records = heap_writer_finish(&news);
    if (!is_first && g_bytes_get_size(records) == 0)
        return;
    struct wire_writer frame = heap_writer();
    put_uints(&frame, UINTS(outflow->stream->number, outflow->stream->has_more));
    if (is_first)
        put_announcement(outflow, &frame);
    glossary_put(&outflow->stream->glossary, outflow->live->job, &frame);
    wire_put_bytes(&frame, g_bytes_get_data(records, NULL), g_bytes_get_size(records));
    peer_send(parent, LINK_UPDATE, &frame);
}

static bool may_send(const struct outflow *outflow, struct peer *parent)
{
    return parent && clocks_are_compared(parent) && peer_backlog(parent) < BACKLOG_MAX &&
           (!outflow->refused_us || g_get_monotonic_time() - outflow->refused_us > RETRY_US);
}

void outflow_flush(struct live_job *live)
{
    struct outflow *outflow = live->outflow;
    struct peer *parent = link_parent(live->daemon->link);
    if (!outflow || !may_send(outflow, parent) || live->sources->len == 0)
        return;
    do
        send_update(outflow, parent);
    while (outflow->stream->has_more && may_send(outflow, parent));
    if (live->job->state != JOB_RUNNING)
        spool_up_review(live);
}

static void on_timer(evutil_socket_t fd G_GNUC_UNUSED, short events G_GNUC_UNUSED, void *data)
{
    struct live_job *live = data;
    outflow_flush(live);
    if (live->outflow->is_stored)
        jobs_review(live->daemon->jobs);
}

void outflow_touch(struct live_job *live)
{
    if (!live->outflow || evtimer_pending(live->outflow->timer, NULL))
        return;
    if (!link_parent(live->daemon->link))
        set_stored(live->outflow, false);
    else
        timer_start(live->outflow->timer, GATHER_MS);
}

void outflow_take_reading(struct outflow *outflow, struct reading *reading)
{
    g_autofree struct reading *owned = reading;
    if (!outflow->stream)
        outflow_flush(outflow->live);
    struct stream *stream = outflow->stream;
    if (!stream || (stream->readings.size > READINGS_BYTES_MAX && !owned->is_last))
        return;
    const struct source *source = outflow->live->sources->pdata[owned->process];
    if (outflow->pace.is_brief && !source->is_remote)
        brief_shorten(outflow->brief, &owned->node);
    reading_put(&stream->readings, owned);
    outflow_touch(outflow->live);
}

static void warn_of_part(struct job *job, const char *parent)
{
    for (guint i = 0; i < job->warnings->len; i++)
        if (g_str_has_prefix(job->warnings->pdata[i], PARTIAL))
            return;
    g_autofree char *warning =
        g_strdup_printf(PARTIAL "they are only what %s has. The whole job, and its anomalies, are "
                                "at its parent %s, which could not be "
                                "asked; perfctl status says why",
                        job->host, parent);
    job_warn(job, warning);
}

void outflow_open(struct live_job *live)
{
    const struct link *link = live->daemon->link;
    if (!link_relays(link, live->job->uid, live->job->token))
        return;
    live->outflow = g_new(struct outflow, 1);
    *live->outflow = (struct outflow){
        .live = live,
        .timer = evtimer_new(live->daemon->base, on_timer, live),
        .brief = brief_create(),
    };
    warn_of_part(live->job, link_parent_name(link));
    unsent_mark(live, true);
}

void outflow_close(struct live_job *live)
{
    struct outflow *outflow = live->outflow;
    if (!outflow)
        return;
    struct peer *parent = link_parent(live->daemon->link);
    if (outflow->stream && parent) {
        struct wire_writer frame = heap_writer();
        put_uints(&frame, UINTS(outflow->stream->number, false));
        wire_record_end(&frame, wire_record_begin(&frame, UPDATE_CLOSE));
        peer_send(parent, LINK_UPDATE, &frame);
    }
    if (live->job->processes->len == 0)
        unsent_mark(live, false);
    outflow_reset(outflow);
    event_free(outflow->timer);
    brief_destroy(outflow->brief);
    g_free(outflow->root_id);
    g_clear_pointer(&live->outflow, g_free);
}

uint64_t outflow_stream(const struct live_job *live)
{
    return live->outflow && live->outflow->stream ? live->outflow->stream->number : 0;
}

bool outflow_is_owed(const struct live_job *live)
{
    const struct outflow *outflow = live->outflow;
    return outflow && live->sources->len &&
           (!outflow->is_stored || spool_up_is_owed(live) || evtimer_pending(outflow->timer, NULL));
}

void outflow_take_stored(struct outflow *outflow, uint64_t question)
{
    if (!outflow->stream->has_asked || question != outflow->stream->question)
        return;
    set_stored(outflow, true);
    jobs_review(outflow->live->daemon->jobs);
}
