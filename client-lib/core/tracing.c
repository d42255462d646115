#include "client-lib/core/tracing.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#include "client-lib/common/nap.h"
#include "client-lib/core/calls.h"
#include "lib/wire/settings.h"

#define FLUSH_NS (100 * NS_PER_MS)
#define STALL_NS (20 * NS_PER_MS)
#define ANSWER_NS NS_PER_S
/* A backlog takes its time when all ranks end at once, but a daemon that stands still gets little.
 */
#define END_WAIT_NS (10 * NS_PER_S)
#define END_WAIT_ON_SIGNAL_NS (400 * NS_PER_MS)
#define END_STALL_NS NS_PER_S
/* Where the user has asked for waiting: how long for a daemon that is gone, and at the end. */
#define ASKED_WAIT_NS (60 * NS_PER_S)
#define NAP_NS 200000

_Atomic uint32_t perfd_tracing;

struct stream *tracing_streams(void)
{
    return &client.tracing.samples;
}

static void switch_to(bool is_on)
{
    client.tracing.was_used = true;
    atomic_store(&perfd_tracing, is_on);
    calls_observe(OBSERVE_TRACE, is_on);
}

void tracing_init(struct tracing *tracing)
{
    const char *text = client_setting("PERFD_TRACE"), *wait = client_setting("PERFD_TRACE_WAIT");
    struct trace_setting setting = {0};
    if (text && !setting_trace(text, &setting))
        client_refuse("PERFD_TRACE", text, SETTING_TRACE_RULE);
    tracing->sender.link.keep_ns = setting.keep_ns;
    POKE(tracing->sender.link.seen_ns, client.identity.start.monotonic_ns);
    POKE(tracing->threads_wait, wait && !setting_is_off(wait));
    if (setting.is_on)
        switch_to(true);
}

void tracing_after_fork(struct tracing *tracing)
{
    if (!tracing->was_used)
        return;
    struct trace_link *link = &tracing->sender.link;
    zmtp_close_after_fork(&link->zmtp, client.reporter.has_private_descriptors);
    tracing->sender = (struct trace_sender){
        .link = {.keep_ns = link->keep_ns, .seen_ns = client.identity.start.monotonic_ns}};
    tracing->chunks = (struct chunks){0};
    memset(&tracing->samples, 0, sizeof tracing->samples);
    POKE(tracing->interrupting_events, 0);
    tracing->closed_ticks = tracing->flush_ns = 0;
    tracing->answered_version = tracing->version;
}

bool tracing_wait_for_room(struct tracing *tracing)
{
    if (!PEEK(tracing->threads_wait) || !PEEK(perfd_tracing) || !PEEK(tracing->chunks.backlog) ||
        atomic_load(&client.reporter.state) != REPORTER_RUNNING)
        return false;
    int saved_errno = errno;
    const bool waits = !reporter_is_caller() &&
                       clock_monotonic_ns() < PEEK(tracing->sender.link.seen_ns) + ASKED_WAIT_NS;
    if (waits)
        nap(NAP_NS);
    errno = saved_errno;
    return waits;
}

static void open_window(struct tracing *tracing)
{
    trace_sender_abandon(&tracing->sender, tracing->closed_ticks != 0);
    tracing->closed_ticks = 0;
    for (size_t i = 0; i < USAGE_COUNT; i++)
        tracing->sampled[i] = NAN;
    const uint64_t ticks = client_ticks();
    switch_to(true);
    trace_sender_open(&tracing->sender, ticks);
}

static void close_window(struct tracing *tracing)
{
    switch_to(false);
    tracing->closed_ticks = client_ticks();
}

static bool is_past_stop(const struct tracing *tracing)
{
    return tracing->stop_wall_ns && clock_wall_ns() >= tracing->stop_wall_ns;
}

/* Of a flight recorder with no end, even while a timed window interrupts it; else 0. */
static uint64_t recorder_keep_ns(const struct tracing *tracing)
{
    if (tracing->stop_wall_ns)
        return tracing->later_keep_ns;
    return PEEK(perfd_tracing) ? tracing->sender.link.keep_ns : 0;
}

static void obey(struct tracing *tracing, struct wire_reader *fields)
{
    const uint64_t is_on = wire_get_uint(fields), keep_ns = wire_get_uint(fields);
    const uint64_t stop_wall_ns = wire_get_uint(fields), threads_wait = wire_get_uint(fields);
    const uint64_t recorder_ns = recorder_keep_ns(tracing);
    const bool has_resumed = recorder_ns && !tracing->stop_wall_ns;
    if (fields->failed || (has_resumed && stop_wall_ns && clock_wall_ns() >= stop_wall_ns))
        return;
    tracing->stop_wall_ns = stop_wall_ns;
    tracing->later_keep_ns = is_on && stop_wall_ns ? recorder_ns : 0;
    if (is_on) {
        tracing->sender.link.keep_ns = keep_ns;
        POKE(tracing->sender.link.seen_ns, clock_monotonic_ns());
        POKE(tracing->threads_wait, threads_wait);
    }
    const bool is_wanted = is_on && (tracing->later_keep_ns || !is_past_stop(tracing));
    if (is_wanted && !PEEK(perfd_tracing))
        open_window(tracing);
    else if (!is_wanted && PEEK(perfd_tracing))
        close_window(tracing);
}

void tracing_set(struct wire_reader *fields)
{
    struct tracing *tracing = &client.tracing;
    const uint64_t version = wire_get_uint(fields);
    if (fields->failed || version == tracing->version)
        return;
    tracing->was_used = true;
    tracing->version = version;
    tracing->answer_ns = clock_monotonic_ns() + ANSWER_NS;
    obey(tracing, fields);
}

/* A helper program of the job, which only had the library loaded, leaves nothing in the trace. */
static bool has_events(void)
{
    for (const struct thread *at = ACQUIRE(client.threads.first); at; at = ACQUIRE(at->next))
        if (ACQUIRE(at->first_block->count) > 1)
            return true;
    return atomic_load(&client.annotations.count) || atomic_load(&client.identity.uses_mpi);
}

static bool has_work(const struct tracing *tracing)
{
    return (PEEK(perfd_tracing) || tracing->closed_ticks) && has_events();
}

static bool flush(struct tracing *tracing, const struct patience *patience)
{
    const uint64_t closed_ticks = tracing->closed_ticks;
    if (!trace_sender_flush(&tracing->sender, closed_ticks ? MARK_CLOSES : MARK_GOES_ON,
                            closed_ticks ? closed_ticks : client_ticks(), patience))
        return false;
    tracing->closed_ticks = 0;
    tracing->flush_ns = (clock_monotonic_ns() / FLUSH_NS + 1) * FLUSH_NS;
    return true;
}

static void answer(struct tracing *tracing, bool is_sent, const struct patience *patience)
{
    const bool has_sent_any = tracing->sender.link.sequence != 0;
    if (clock_monotonic_ns() < tracing->answer_ns &&
        !(is_sent && (!has_sent_any || trace_sender_confirm(&tracing->sender, patience))))
        return;
    tracing->answered_version = tracing->version;
    reporter_hurry();
}

static uint64_t next_work_ns(const struct tracing *tracing)
{
    const uint64_t now_ns = clock_monotonic_ns(), wall_ns = clock_wall_ns();
    if (tracing->answered_version != tracing->version)
        return now_ns + STALL_NS;
    if (!PEEK(perfd_tracing) || !tracing->stop_wall_ns)
        return UINT64_MAX;
    return now_ns + (tracing->stop_wall_ns > wall_ns ? tracing->stop_wall_ns - wall_ns : NS_PER_MS);
}

/* What is kept of an event is settled as it is sent, so the window's go first. */
static void resume_recorder(struct tracing *tracing, uint64_t deadline_ns)
{
    if (has_work(tracing) && !flush(tracing, &(struct patience){deadline_ns, STALL_NS, true}) &&
        clock_wall_ns() < tracing->stop_wall_ns + ANSWER_NS)
        return;
    tracing->sender.link.keep_ns = tracing->later_keep_ns;
    tracing->stop_wall_ns = tracing->later_keep_ns = 0;
}

uint64_t tracing_work(struct tracing *tracing, uint64_t deadline_ns)
{
    if (!tracing->was_used)
        return UINT64_MAX;
    if (tracing->later_keep_ns && is_past_stop(tracing))
        resume_recorder(tracing, deadline_ns);
    else if (PEEK(perfd_tracing) && is_past_stop(tracing))
        close_window(tracing);
    const bool is_asked = tracing->answered_version != tracing->version;
    const struct patience patience = {deadline_ns, is_asked ? FLUSH_NS : STALL_NS, true};
    bool is_sent = !has_work(tracing);
    if (!is_sent &&
        (is_asked || tracing->closed_ticks || clock_monotonic_ns() >= tracing->flush_ns))
        is_sent = flush(tracing, &patience);
    else if (!is_sent)
        is_sent = trace_sender_drain(&tracing->sender, &patience);
    if (is_asked)
        answer(tracing, is_sent, &patience);

    /* Threads wake the reporter only as they seal chunks, which a full backlog puts an end to. */
    const uint64_t now_ns = clock_monotonic_ns();
    if (!is_sent && now_ns < tracing->sender.link.progress_ns + ANSWER_NS)
        return now_ns + NS_PER_MS;
    return next_work_ns(tracing);
}

void tracing_sample_usage(struct tracing *tracing)
{
    if (!PEEK(perfd_tracing) || !has_events())
        return;
    for (size_t i = 0; i < USAGE_COUNT; i++) {
        const double value = client.usage.latest[i];
        const bool is_news = !isnan(value) && value != tracing->sampled[i];
        if (is_news && i != USAGE_REPORTER_CPU && client.usage_names[i].text)
            stream_value(&tracing->samples, RECORD_SAMPLE, &client.usage_names[i],
                         i >= USAGE_RSS ? WIRE_GAUGE : WIRE_CUMULATIVE, NULL, value);
        tracing->sampled[i] = value;
    }
}

bool tracing_needs_report(struct tracing *tracing)
{
    return has_work(tracing) && !trace_link_is_accepted(&tracing->sender.link);
}

uint64_t tracing_end_wait_ns(const struct tracing *tracing, enum wire_ending how)
{
    if (!(PEEK(perfd_tracing) || PEEK(tracing->chunks.backlog)) || !has_events())
        return 0;
    if (how == WIRE_SIGNALLED)
        return END_WAIT_ON_SIGNAL_NS;
    return PEEK(tracing->threads_wait) ? ASKED_WAIT_NS : END_WAIT_NS;
}

static bool send_rest(struct tracing *tracing, uint64_t deadline_ns)
{
    const struct patience patience = {
        deadline_ns, PEEK(tracing->threads_wait) ? ASKED_WAIT_NS : END_STALL_NS, false};
    tracing->sender.link.retry_ns = 0;
    const bool is_sent = flush(tracing, &patience);
    if (is_sent)
        trace_sender_confirm(&tracing->sender, &patience);
    return is_sent;
}

void tracing_pause(struct tracing *tracing, uint64_t deadline_ns)
{
    if (has_work(tracing))
        send_rest(tracing, deadline_ns);
}

bool tracing_end(struct tracing *tracing, bool may_go_on, uint64_t deadline_ns)
{
    if (!has_work(tracing))
        return true;
    tracing->sender.ends_with_report = PEEK(perfd_tracing);
    if (!may_go_on && PEEK(perfd_tracing))
        close_window(tracing);
    const bool is_sent = send_rest(tracing, deadline_ns);
    tracing->sender.ends_with_report = false;
    if (!is_sent)
        trace_sender_abandon(&tracing->sender, true);
    tracing->closed_ticks = 0;
    return is_sent;
}

void tracing_put_state(struct tracing *tracing, struct wire_writer *out)
{
    if (!tracing->was_used)
        return;
    uint64_t events = atomic_load(&tracing->interrupting_events);
    uint64_t dropped = events + tracing->sender.abandoned_events;
    for (const struct stream *stream = tracing_streams(); stream; stream = stream_after(stream)) {
        dropped += PEEK(stream->dropped_events);
        events += stream_end_event(stream);
    }
    size_t record = wire_record_begin(out, WIRE_TRACE_STATE);
    wire_put_uint(out, tracing->answered_version);
    wire_put_uint(out, PEEK(perfd_tracing));
    wire_put_uint(out, tracing->sender.link.keep_ns);
    wire_put_uint(out, has_events() ? events : 0);
    wire_put_uint(out, dropped);
    wire_record_end(out, record);
}
