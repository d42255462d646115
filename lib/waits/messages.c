#include "lib/waits/messages.h"

#include "lib/base/hash.h"

struct envelope {
    uint32_t comm; /* which tells the step too */
    int32_t sender;
    int32_t receiver;
    int32_t tag;
    uint32_t sequence;
};

/* The ends with one envelope that have no partner yet, oldest first; all sends or all receives. It
 * lasts only while it has some, since a program may use a new tag for each message. */
struct line {
    struct envelope envelope;
    enum trace_event_type type;
    uint64_t given_up; /* ends before `first`, whose partners must not be taken for others' */
    struct operation *first;
    struct operation *last;
};

struct messages {
    const struct trace *trace;
    struct findings *findings;
    GHashTable *lines;
    GQueue ends; /* all that are in lines, oldest first */
    uint32_t limit;
};

static guint hash_envelope(const void *key)
{
    const struct envelope *envelope = key;
    const unsigned ends = hash_triple((uint32_t)envelope->sender, (uint32_t)envelope->receiver,
                                      (uint32_t)envelope->tag);
    return hash_triple(ends, envelope->comm, envelope->sequence);
}

static gboolean is_same_envelope(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct envelope)) == 0;
}

struct messages *messages_create(const struct trace *trace, struct findings *findings,
                                 uint32_t limit)
{
    struct messages *messages = g_new(struct messages, 1);
    *messages = (struct messages){
        .trace = trace,
        .findings = findings,
        .lines = g_hash_table_new_full(hash_envelope, is_same_envelope, g_free, NULL),
        .limit = limit,
    };
    return messages;
}

void messages_give_up(struct messages *messages, struct operation *end)
{
    if (end->event.type == TRACE_SEND)
        messages->findings->lone_sends++;
    else
        messages->findings->lone_receives++;
    operation_free(end);
}

void messages_destroy(struct messages *messages)
{
    for (GList *link; (link = g_queue_pop_head_link(&messages->ends));)
        messages_give_up(messages, link->data);
    g_hash_table_unref(messages->lines);
    g_free(messages);
}

static struct envelope envelope_of(const struct messages *messages, const struct operation *end)
{
    int32_t own = TRACE_PROCESS(messages->trace, end->process)->rank;
    int32_t peer = end->event.message.peer;
    bool is_send = end->event.type == TRACE_SEND;
    return (struct envelope){end->event.message.comm, is_send ? own : peer, is_send ? peer : own,
                             end->event.message.tag, end->event.message.sequence};
}

/* A message may well move without its other end, so that is blamed only if the call outlasted its
 * absence, and spent most of its time in it. */
static void blame_absence(struct call *call, const struct absence *absence, enum pattern pattern)
{
    if (!call || !absence->until)
        return;
    const int64_t inside_ns = absence->until->begin_ns - MAX(absence->begin_ns, call->begin_ns);
    if (inside_ns >= (call->end_ns - call->begin_ns) / 2)
        call_may_have_needed(call, absence->until, pattern);
}

static void match(struct messages *messages, struct operation *one, struct operation *other)
{
    struct operation *send = one->event.type == TRACE_SEND ? one : other;
    struct operation *receive = send == one ? other : one;
    call_needed(receive->finish, send->start, PATTERN_LATE_SENDER);
    call_may_have_needed(receive->posting, send->start, PATTERN_LATE_SENDER);
    call_may_have_needed(receive->probe, send->start, PATTERN_LATE_SENDER);
    call_may_have_needed(send->finish, receive->start, PATTERN_LATE_RECEIVER);
    blame_absence(receive->finish, &send->absence, PATTERN_ABSENT_SENDER);
    blame_absence(send->finish, &receive->absence, PATTERN_ABSENT_RECEIVER);
    messages->findings->messages++;
    operation_free(send);
    operation_free(receive);
}

static struct operation *take_first(struct messages *messages, struct line *line)
{
    struct operation *first = line->first;
    line->first = first->next;
    g_queue_unlink(&messages->ends, &first->link);
    return first;
}

static void remove_if_empty(struct messages *messages, struct line *line)
{
    if (!line->first && !line->given_up)
        g_hash_table_remove(messages->lines, line);
}

static void give_up_oldest(struct messages *messages)
{
    const struct envelope envelope = envelope_of(messages, messages->ends.head->data);
    struct line *line = g_hash_table_lookup(messages->lines, &envelope);
    messages_give_up(messages, take_first(messages, line));
    line->given_up += envelope.sequence == 0;
    remove_if_empty(messages, line);
}

static void append(struct messages *messages, struct line *line, struct operation *end)
{
    end->next = NULL;
    *(line->first ? &line->last->next : &line->first) = end;
    line->last = end;
    g_queue_push_tail_link(&messages->ends, &end->link);
    if (messages->ends.length > messages->limit)
        give_up_oldest(messages);
}

static void answer(struct messages *messages, struct line *line, struct operation *end)
{
    if (line->given_up) {
        line->given_up--;
        messages_give_up(messages, end);
    } else {
        match(messages, take_first(messages, line), end);
    }
    remove_if_empty(messages, line);
}

void messages_add(struct messages *messages, struct operation *end)
{
    const struct line like = {.envelope = envelope_of(messages, end), .type = end->event.type};
    if (like.envelope.comm == TRACE_NONE || like.envelope.sender < 0 ||
        like.envelope.receiver < 0) {
        messages_give_up(messages, end);
        return;
    }
    struct line *line = g_hash_table_lookup(messages->lines, &like);
    if (!line) {
        line = g_memdup2(&like, sizeof like);
        g_hash_table_add(messages->lines, line);
    }
    if (line->type == like.type)
        append(messages, line, end);
    else
        answer(messages, line, end);
}
