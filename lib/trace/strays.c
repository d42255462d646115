#include "lib/trace/strays.h"

#include "lib/base/hash.h"
#include "lib/trace/channels.h"
#include "lib/trace/numbers.h"

#define PROGRESS_EVERY (1U << 20)

/* The messages of a channel, or the collectives of a communicator. */
struct series {
    struct numbers sent; /* of collectives: those of the process that is being read */
    struct numbers received;
    struct numbers skipped; /* by a party that has a later one */
    bool lacks_numbers;     /* at some end, so nobody can tell which are missing */
    uint32_t parties;
    uint64_t highest;
};

/* Kept unless it is posted and then completed on one location. */
struct request {
    uint64_t id;
    uint32_t process;
    uint32_t posted_on;         /* a location, or TRACE_NONE */
    enum trace_event_type type; /* of the event that `end` is about, if it has a number */
    struct message_id end;      /* of a collective, `channel` is its communicator */
};

struct strays {
    struct trace *trace;
    struct channels *channels;
    GArray *messages;    /* struct series, by channel */
    GArray *collectives; /* the same, by communicator */
    GArray *joined;      /* the communicators of the process that is being read */
    GHashTable *requests;
    bool is_matched;
    uint64_t events_read;
};

static guint hash_request(const void *key)
{
    const struct request *request = key;
    return hash_pair(request->process, request->id);
}

static gboolean is_same_request(const void *one, const void *other)
{
    const struct request *a = one;
    const struct request *b = other;
    return a->id == b->id && a->process == b->process;
}

static struct request request_of(const struct strays *strays, uint32_t location,
                                 const struct trace_event *event)
{
    bool is_message = event->type == TRACE_SEND || event->type == TRACE_RECEIVE;
    return (struct request){
        .id = is_message                            ? event->message.request
              : event->type == TRACE_COLLECTIVE_END ? event->collective.request
                                                    : event->request,
        .process = TRACE_LOCATION(strays->trace, location)->process,
        .posted_on = TRACE_NONE,
        .type = event->type,
    };
}

static bool is_posting(enum trace_event_type type)
{
    return type == TRACE_SEND || type == TRACE_RECEIVE_POSTED || type == TRACE_COLLECTIVE_POSTED;
}

static bool can_be_stray(enum trace_event_type type)
{
    return type >= TRACE_SEND && type != TRACE_COLLECTIVE_BEGIN && type != TRACE_ONE_SIDED;
}

static struct series *series_at(GArray *list, uint32_t index)
{
    if (index >= list->len)
        g_array_set_size(list, index + 1);
    return &g_array_index(list, struct series, index);
}

static struct series *series_of(struct strays *strays, const struct request *event)
{
    return series_at(event->type == TRACE_COLLECTIVE_END ? strays->collectives : strays->messages,
                     event->end.channel);
}

static struct request describe(struct strays *strays, uint32_t location,
                               const struct trace_event *event)
{
    struct request seen = request_of(strays, location, event);
    if (event->type == TRACE_SEND || event->type == TRACE_RECEIVE)
        channels_identify(strays->channels, location, event, &seen.end);
    else if (event->type == TRACE_COLLECTIVE_END && event->collective.comm != TRACE_NONE)
        seen.end = (struct message_id){event->collective.comm, event->collective.number};
    return seen;
}

static void count_end(struct strays *strays, const struct request *seen)
{
    if (!seen->end.number)
        return;
    struct series *series = series_of(strays, seen);
    if (seen->type == TRACE_COLLECTIVE_END && !series->sent.highest)
        g_array_append_val(strays->joined, seen->end.channel);
    numbers_add(seen->type == TRACE_RECEIVE ? &series->received : &series->sent, seen->end.number,
                seen->end.number);
}

static void keep_request(struct strays *strays, const struct request *request)
{
    g_hash_table_add(strays->requests, g_memdup2(request, sizeof *request));
}

/* A thread that was read earlier may have completed it. */
static void note_posting(struct strays *strays, uint32_t location, struct request *seen)
{
    const struct request *known = g_hash_table_lookup(strays->requests, seen);
    if (known && known->posted_on == TRACE_NONE)
        count_end(strays, known);
    count_end(strays, seen);
    seen->posted_on = location;
    keep_request(strays, seen);
}

static void note_completion(struct strays *strays, uint32_t location, const struct request *seen)
{
    const struct request *known = g_hash_table_lookup(strays->requests, seen);
    if (!known || known->posted_on == TRACE_NONE) {
        keep_request(strays, seen);
        return;
    }
    count_end(strays, seen);
    if (known->posted_on == location || known->type != TRACE_SEND)
        g_hash_table_remove(strays->requests, seen);
}

static void note(struct strays *strays, uint32_t location, const struct trace_event *event)
{
    struct request seen = describe(strays, location, event);
    if (seen.end.number && seen.type != TRACE_COLLECTIVE_END && !event->message.sequence)
        series_of(strays, &seen)->lacks_numbers = true;
    if (!seen.id)
        count_end(strays, &seen);
    else if (is_posting(event->type))
        note_posting(strays, location, &seen);
    else
        note_completion(strays, location, &seen);
}

static void finish_process(struct strays *strays)
{
    for (guint i = 0; i < strays->joined->len; i++) {
        struct series *series =
            series_at(strays->collectives, g_array_index(strays->joined, uint32_t, i));
        if (series->parties++ && series->highest != series->sent.highest)
            strays->is_matched = false;
        series->highest = series->sent.highest;
        numbers_add_gaps(&series->skipped, &series->sent);
        numbers_clear(&series->sent);
    }
    g_array_set_size(strays->joined, 0);
}

static void finish_series(struct strays *strays)
{
    for (guint i = 0; i < strays->messages->len; i++) {
        struct series *series = series_at(strays->messages, i);
        numbers_add_gaps(&series->skipped, &series->sent);
        numbers_add_gaps(&series->skipped, &series->received);
        if (series->skipped.highest || series->sent.highest != series->received.highest)
            strays->is_matched = false;
        if (series->lacks_numbers)
            numbers_clear(&series->skipped);
    }
    for (guint i = 0; i < strays->collectives->len; i++) {
        const struct trace_comm *comm = TRACE_COMM(strays->trace, i);
        uint32_t parties = series_at(strays->collectives, i)->parties;
        if (parties && parties != trace_comm_size(comm))
            strays->is_matched = false;
    }
}

static bool read_location(struct strays *strays, uint32_t location, struct progress *progress,
                          uint64_t total, struct error *err)
{
    struct trace_cursor *cursor = strays->trace->open(strays->trace, location, err);
    if (!cursor)
        return false;
    struct trace_event event;
    enum trace_read outcome;
    while ((outcome = cursor->next(cursor, &event, err)) == TRACE_GOT_ONE) {
        if (can_be_stray(event.type))
            note(strays, location, &event);
        if (++strays->events_read % PROGRESS_EVERY == 0)
            progress_tell(progress, strays->events_read, total);
    }
    cursor->close(cursor);
    return outcome == TRACE_ENDED;
}

static bool may_use_mpi(const struct trace *trace, uint32_t location)
{
    const struct trace_location *own = TRACE_LOCATION(trace, location);
    return !own->is_for_values && TRACE_PROCESS(trace, own->process)->uses_mpi;
}

uint64_t strays_events_to_read(const struct trace *trace)
{
    uint64_t total = 0;
    for (guint i = 0; i < trace->locations->len; i++)
        total += may_use_mpi(trace, i) ? TRACE_LOCATION(trace, i)->events : 0;
    return total;
}

static bool read_all(struct strays *strays, struct progress *progress, struct error *err)
{
    const struct trace *trace = strays->trace;
    uint64_t total = strays_events_to_read(trace);
    for (guint i = 0; i < trace->locations->len; i++) {
        if (may_use_mpi(trace, i) && !read_location(strays, i, progress, total, err))
            return false;
        if (i + 1 == trace->locations->len ||
            TRACE_LOCATION(trace, i + 1)->process != TRACE_LOCATION(trace, i)->process)
            finish_process(strays);
    }
    finish_series(strays);
    channels_rewind(strays->channels);
    return true;
}

static void clear_series(void *element)
{
    struct series *series = element;
    numbers_clear(&series->sent);
    numbers_clear(&series->received);
    numbers_clear(&series->skipped);
}

static GArray *series_list(void)
{
    GArray *list = g_array_new(false, true, sizeof(struct series));
    g_array_set_clear_func(list, clear_series);
    return list;
}

struct strays *strays_find(struct trace *trace, struct progress *progress, struct error *err)
{
    struct strays *strays = g_new(struct strays, 1);
    *strays = (struct strays){
        .trace = trace,
        .channels = channels_create(trace),
        .messages = series_list(),
        .collectives = series_list(),
        .joined = g_array_new(false, false, sizeof(uint32_t)),
        .requests = g_hash_table_new_full(hash_request, is_same_request, g_free, NULL),
        .is_matched = true,
    };
    if (read_all(strays, progress, err))
        return strays;
    strays_destroy(strays);
    return NULL;
}

void strays_destroy(struct strays *strays)
{
    channels_destroy(strays->channels);
    g_array_unref(strays->messages);
    g_array_unref(strays->collectives);
    g_array_unref(strays->joined);
    g_hash_table_unref(strays->requests);
    g_free(strays);
}

static bool is_skipped(struct strays *strays, const struct request *seen)
{
    return seen->end.number && numbers_have(&series_of(strays, seen)->skipped, seen->end.number);
}

bool strays_have(struct strays *strays, uint32_t location, const struct trace_event *event)
{
    if (!can_be_stray(event->type))
        return false;
    struct request seen = describe(strays, location, event);
    bool is_stray = is_skipped(strays, &seen);
    if (!seen.id)
        return is_stray;
    if (is_posting(event->type)) {
        if (is_stray)
            keep_request(strays, &seen);
        return is_stray;
    }
    const struct request *known = g_hash_table_lookup(strays->requests, &seen);
    return is_stray || (known && (known->posted_on == TRACE_NONE || is_skipped(strays, known)));
}

void strays_withdraw(struct strays *strays, uint32_t location, uint64_t request)
{
    const struct trace_event done = {.type = TRACE_SEND_DONE, .request = request};
    const struct request withdrawn = request_of(strays, location, &done);
    keep_request(strays, &withdrawn);
}

bool strays_all_is_matched(const struct strays *strays)
{
    return strays->is_matched;
}
