#include "lib/trace/channels.h"

#include "lib/base/hash.h"

struct channel {
    const char *step; /* the trace's, so equal ones are one pointer */
    uint32_t comm;
    int32_t sender;
    int32_t receiver;
    int32_t tag;

    uint32_t index;
    uint64_t sends;
    uint64_t receives;
};

struct channels {
    const struct trace *trace;
    GHashTable *set;
};

static guint hash_channel(const void *key)
{
    const struct channel *channel = key;
    const unsigned ends =
        hash_triple((uint32_t)channel->sender, (uint32_t)channel->receiver, (uint32_t)channel->tag);
    return hash_triple((uintptr_t)channel->step, channel->comm, ends);
}

static gboolean is_same_channel(const void *one, const void *other)
{
    const struct channel *a = one;
    const struct channel *b = other;
    return a->step == b->step && a->comm == b->comm && a->sender == b->sender &&
           a->receiver == b->receiver && a->tag == b->tag;
}

struct channels *channels_create(const struct trace *trace)
{
    struct channels *channels = g_new(struct channels, 1);
    channels->trace = trace;
    channels->set = g_hash_table_new_full(hash_channel, is_same_channel, g_free, NULL);
    return channels;
}

void channels_destroy(struct channels *channels)
{
    if (!channels)
        return;
    g_hash_table_unref(channels->set);
    g_free(channels);
}

static struct channel *find_or_add(struct channels *channels, const struct channel *like)
{
    struct channel *channel = g_hash_table_lookup(channels->set, like);
    if (!channel) {
        channel = g_memdup2(like, sizeof *like);
        channel->index = g_hash_table_size(channels->set);
        g_hash_table_add(channels->set, channel);
    }
    return channel;
}

bool channels_identify(struct channels *channels, uint32_t location,
                       const struct trace_event *event, struct message_id *id)
{
    const struct trace *trace = channels->trace;
    const struct trace_process *own =
        TRACE_PROCESS(trace, TRACE_LOCATION(trace, location)->process);
    if (own->rank < 0 || event->message.peer < 0)
        return false;
    bool is_send = event->type == TRACE_SEND;
    const struct channel like = {
        .step = *own->step ? own->step : NULL,
        .comm = event->message.comm,
        .sender = is_send ? own->rank : event->message.peer,
        .receiver = is_send ? event->message.peer : own->rank,
        .tag = event->message.tag,
    };
    struct channel *channel = find_or_add(channels, &like);
    uint64_t *latest = is_send ? &channel->sends : &channel->receives;
    *latest = event->message.sequence ? event->message.sequence : *latest + 1;
    *id = (struct message_id){.channel = channel->index, .number = *latest};
    return true;
}

void channels_rewind(struct channels *channels)
{
    GHashTableIter iterator;
    void *key;
    g_hash_table_iter_init(&iterator, channels->set);
    while (g_hash_table_iter_next(&iterator, &key, NULL)) {
        struct channel *channel = key;
        channel->sends = channel->receives = 0;
    }
}
