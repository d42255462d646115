#include "daemon/jobs/trace_ingest.h"

#include <errno.h>

#include "daemon/base/runtime.h"
#include "daemon/jobs/ingest.h"
#include "daemon/jobs/quotas.h"
#include "daemon/jobs/sources.h"
#include "daemon/sockets/admission.h"
#include "daemon/spooler/spooler.h"
#include "lib/spool/spool.h"
#include "lib/store/catalog.h"

struct traced_job {
    struct live_job *live;
    unsigned number;
    char *dir;
    struct spool_counts counts;
    uint64_t changes;
};

struct trace_ingest {
    struct daemon *daemon;
    struct spooler *spooler; /* NULL once it has stopped */
    GAsyncQueue *notes;
    struct event *wake;
    GHashTable *by_number;
    GHashTable *by_live;
    GHashTable *sums; /* struct spool_counts, by uid */
    unsigned last_number;
};

static struct traced_job *traced_job_for(struct trace_ingest *traces, struct live_job *live)
{
    struct traced_job *traced = g_hash_table_lookup(traces->by_live, live);
    if (traced)
        return traced;
    g_autofree char *dir = catalog_store_dir(traces->daemon->state_dir, live->job);
    traced = g_new(struct traced_job, 1);
    *traced = (struct traced_job){
        .live = live,
        .number = ++traces->last_number,
        .dir = g_build_filename(dir, SPOOL_DIR, NULL),
    };
    g_hash_table_insert(traces->by_live, live, traced);
    g_hash_table_insert(traces->by_number, GUINT_TO_POINTER(traced->number), traced);
    return traced;
}

/* All that the spooler needs to write for the job. */
static void address(struct trace_ingest *traces, struct note *note, struct live_job *live)
{
    const struct traced_job *traced = traced_job_for(traces, live);
    struct account *account = quotas_account(traces->daemon, live->job->uid);
    note->job = traced->number;
    note->text = g_strdup(traced->dir);
    note->allowance = account ? &account->spool : NULL;
}

/* The process's first report comes by another socket, and may be waiting there. */
static void introduce(struct trace_ingest *traces, struct note *note)
{
    struct daemon *daemon = traces->daemon;
    if (!sources_find(daemon->sources, note->sender.uid, note->process_id))
        ingest_drain(daemon->ingest);
    const struct source *source = sources_find(daemon->sources, note->sender.uid, note->process_id);
    if (source && !source_process(source)->is_runner)
        address(traces, note, source->live);
    spooler_send(traces->spooler, note);
}

G_GNUC_PRINTF(2, 3) static void warn(struct live_job *live, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    live_job_warn(live, text);
}

static void warn_about(const struct traced_job *traced, const struct spool_state *state)
{
    struct live_job *live = traced->live;
    const bool is_full = state->error == ENOSPC;
    const bool has_lost = state->error && state->counts.given_up > traced->counts.given_up;
    if (has_lost && state->error == EDQUOT && live->daemon->is_system)
        warn(live, "events are missing from the trace, since your jobs have used up their share of "
                   "the daemon's disk (quota-disk); remove some with perfctl prune");
    else if (has_lost)
        warn(live, "events are missing from the trace, since %s could not be written: %s",
             traced->dir, is_full ? "the disk is full, or nearly so" : g_strerror(state->error));
    if (state->has_lost_others)
        warn(live, "names or marks are missing from the trace, since %s could not be written",
             traced->dir);
    if (state->is_cut_by_disk)
        warn(live, "the flight recorder has kept less than the time asked for, since the disk is "
                   "full, or nearly so");
    if (state->is_cut_by_size) {
        g_autofree char *cap =
            g_format_size_full(live->daemon->spool_limits.recorder_bytes, G_FORMAT_SIZE_IEC_UNITS);
        warn(live,
             "the flight recorder has kept less than the time asked for, since a process may have "
             "%s; filter out the busiest regions, or raise recorder-size in perfd.conf",
             cap);
    }
}

static void add_to_sums(struct trace_ingest *traces, const struct traced_job *traced,
                        const struct spool_counts *now)
{
    void *user = GUINT_TO_POINTER(traced->live->job->uid);
    struct spool_counts *sums = g_hash_table_lookup(traces->sums, user);
    if (!sums)
        g_hash_table_insert(traces->sums, user, sums = g_new0(struct spool_counts, 1));
    sums->events += now->events - traced->counts.events;
    sums->given_up += now->given_up - traced->counts.given_up;
    sums->bytes += now->bytes - traced->counts.bytes;
}

static void take_state(struct trace_ingest *traces, const struct note *note)
{
    struct traced_job *traced = g_hash_table_lookup(traces->by_number, GUINT_TO_POINTER(note->job));
    if (!traced)
        return;
    traced->changes++;
    warn_about(traced, &note->state);
    if (memcmp(&traced->counts, &note->state.counts, sizeof traced->counts) == 0)
        return;
    add_to_sums(traces, traced, &note->state.counts);
    traced->counts = note->state.counts;
    live_job_count_spool(traced->live, &traced->counts);
}

static void read_notes(evutil_socket_t fd G_GNUC_UNUSED, short events G_GNUC_UNUSED, void *data)
{
    struct trace_ingest *traces = data;
    for (struct note *note; (note = g_async_queue_try_pop(traces->notes));) {
        if (note->type == NOTE_STATE)
            take_state(traces, note);
        else if (note->type == NOTE_REFUSAL)
            ingest_count_rejection(traces->daemon->ingest, note->sender.uid, note->text);
        else if (note->type == NOTE_FLUSH || note->type == NOTE_ERRAND)
            note->done(note->context);
        if (note->type == NOTE_INTRODUCE && traces->spooler)
            introduce(traces, note);
        else
            note_destroy(note);
    }
}

static void destroy_traced_job(void *traced)
{
    g_free(((struct traced_job *)traced)->dir);
    g_free(traced);
}

struct trace_ingest *trace_ingest_create(struct daemon *daemon, struct error *err)
{
    int listener_fd = runtime_listen(daemon->runtime, TRACE_SOCKET, err);
    if (listener_fd < 0)
        return NULL;
    admission_set_trace(listener_fd);
    struct trace_ingest *traces = g_new(struct trace_ingest, 1);
    *traces = (struct trace_ingest){
        .daemon = daemon,
        .notes = g_async_queue_new_full(note_destroy),
        .wake = event_new(daemon->base, -1, 0, read_notes, traces),
        .by_number = g_hash_table_new(NULL, NULL),
        .by_live = g_hash_table_new_full(NULL, NULL, NULL, destroy_traced_job),
        .sums = g_hash_table_new_full(NULL, NULL, NULL, g_free),
    };
    daemon->spool_limits.open_files = admission_spool_files();
    traces->spooler = spooler_start(listener_fd, &daemon->spool_limits, quotas_accounts(daemon),
                                    (struct outbox){traces->notes, traces->wake}, err);
    if (!traces->spooler)
        g_clear_pointer(&traces, trace_ingest_destroy);
    return traces;
}

void trace_ingest_stop(struct trace_ingest *traces)
{
    g_clear_pointer(&traces->spooler, spooler_stop);
    read_notes(-1, 0, traces);
}

void trace_ingest_destroy(struct trace_ingest *traces)
{
    if (!traces)
        return;
    g_clear_pointer(&traces->spooler, spooler_stop);
    event_free(traces->wake);
    g_async_queue_unref(traces->notes);
    g_hash_table_unref(traces->by_number);
    g_hash_table_unref(traces->by_live);
    g_hash_table_unref(traces->sums);
    g_free(traces);
}

/* What the spooler is not to see comes straight back. */
static void pass_on(struct trace_ingest *traces, struct note *note)
{
    if (note->job && traces->spooler) {
        spooler_send(traces->spooler, note);
        return;
    }
    g_async_queue_push(traces->notes, note);
    event_active(traces->wake, 0, 0);
}

void trace_ingest_flush(struct trace_ingest *traces, struct live_job *live,
                        void (*done)(void *context), void *context)
{
    const struct traced_job *traced = g_hash_table_lookup(traces->by_live, live);
    struct note *note = note_create(NOTE_FLUSH, traced ? traced->number : 0);
    note->has_ended = live->job->state != JOB_RUNNING;
    note->done = done;
    note->context = context;
    pass_on(traces, note);
}

void trace_ingest_run(struct trace_ingest *traces, struct live_job *live,
                      bool (*work)(struct spool_writer *writer, void *context),
                      void (*done)(void *context), void *context)
{
    struct note *note = note_create(NOTE_ERRAND, 0);
    address(traces, note, live);
    note->work = work;
    note->done = done;
    note->context = context;
    pass_on(traces, note);
}

uint64_t trace_ingest_changes(const struct trace_ingest *traces, const struct live_job *live)
{
    const struct traced_job *traced = g_hash_table_lookup(traces->by_live, live);
    return traced ? traced->changes : 0;
}

void trace_ingest_forget(struct trace_ingest *traces, struct live_job *live)
{
    const struct traced_job *traced = traces ? g_hash_table_lookup(traces->by_live, live) : NULL;
    if (!traced)
        return;
    if (traces->spooler)
        spooler_send(traces->spooler, note_create(NOTE_FORGET, traced->number));
    g_hash_table_remove(traces->by_number, GUINT_TO_POINTER(traced->number));
    g_hash_table_remove(traces->by_live, live);
}

struct spool_counts trace_ingest_counts(const struct trace_ingest *traces, uid_t uid)
{
    const struct spool_counts *sums = g_hash_table_lookup(traces->sums, GUINT_TO_POINTER(uid));
    return sums ? *sums : (struct spool_counts){0};
}
