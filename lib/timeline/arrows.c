#include "lib/timeline/arrows.h"

#include "lib/analysis/result.h"
#include "lib/trace/channels.h"

struct end {
    uint64_t number;
    int64_t time_ns;
    uint64_t bytes;
    uint32_t channel, row;
};

struct arrow_ends {
    struct channels *channels;
    GArray *sends, *receives; /* struct end */
};

struct arrow_ends *arrow_ends_create(const struct trace *trace)
{
    const struct arrow_ends ends = {channels_create(trace),
                                    g_array_new(FALSE, FALSE, sizeof(struct end)),
                                    g_array_new(FALSE, FALSE, sizeof(struct end))};
    return g_memdup2(&ends, sizeof ends);
}

void arrow_ends_add(struct arrow_ends *ends, uint32_t location, uint32_t row,
                    const struct trace_event *event)
{
    struct message_id id;
    if (!channels_identify(ends->channels, location, event, &id))
        return;
    const struct end end = {id.number, event->time_ns, event->message.bytes, id.channel, row};
    g_array_append_val(event->type == TRACE_SEND ? ends->sends : ends->receives, end);
}

static int by_message(const void *a, const void *b)
{
    const struct end *left = a, *right = b;
    return left->channel != right->channel ? COMPARE(left->channel, right->channel)
                                           : COMPARE(left->number, right->number);
}

static int by_sending(const void *a, const void *b)
{
    return COMPARE(((const struct arrow *)a)->sent_ns, ((const struct arrow *)b)->sent_ns);
}

static GArray *match(GArray *sends, GArray *receives)
{
    GArray *arrows = g_array_new(FALSE, FALSE, sizeof(struct arrow));
    g_array_sort(sends, by_message);
    g_array_sort(receives, by_message);
    for (guint s = 0, r = 0; s < sends->len && r < receives->len;) {
        const struct end *send = &g_array_index(sends, struct end, s),
                         *receive = &g_array_index(receives, struct end, r);
        const int order = by_message(send, receive);
        const struct arrow arrow = {send->time_ns, receive->time_ns, 0,
                                    send->bytes,   send->row,        receive->row};
        if (order == 0)
            g_array_append_val(arrows, arrow);
        s += order <= 0;
        r += order >= 0;
    }
    return arrows;
}

GArray *arrow_ends_join(struct arrow_ends *ends)
{
    GArray *arrows = match(ends->sends, ends->receives);
    channels_destroy(ends->channels);
    g_array_unref(ends->sends);
    g_array_unref(ends->receives);
    g_free(ends);
    g_array_sort(arrows, by_sending);
    int64_t reach_ns = INT64_MIN;
    for (guint i = 0; i < arrows->len; i++) {
        struct arrow *arrow = &g_array_index(arrows, struct arrow, i);
        arrow->reach_ns = reach_ns = MAX(reach_ns, MAX(arrow->sent_ns, arrow->received_ns));
    }
    return arrows;
}
