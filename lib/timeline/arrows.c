#include "lib/timeline/arrows.h"

#include "lib/analysis/core/result.h"
#include "lib/trace/channels.h"

struct end {
    uint64_t number;
    int64_t time_ns, posted_ns;
    uint64_t bytes;
    uint32_t row;
    int32_t tag;
};

struct arrow_ends {
    struct channels *channels;
    GPtrArray *lists; /* of struct end: for each channel its sends, and then its receives */
};

struct arrow_ends *arrow_ends_create(const struct trace *trace)
{
    const struct arrow_ends ends = {channels_create(trace),
                                    g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref)};
    return g_memdup2(&ends, sizeof ends);
}

void arrow_ends_add(struct arrow_ends *ends, uint32_t location, uint32_t row,
                    const struct trace_event *event, int64_t posted_ns)
{
    struct message_id id;
    if (!channels_identify(ends->channels, location, event, &id))
        return;
    while (ends->lists->len < 2 * (id.channel + 1))
        g_ptr_array_add(ends->lists, g_array_new(FALSE, FALSE, sizeof(struct end)));
    const struct end end = {
        event->message.sequence, event->time_ns, posted_ns, event->message.bytes, row,
        event->message.tag};
    g_array_append_val(ends->lists->pdata[2 * id.channel + (event->type == TRACE_RECEIVE)], end);
}

static int by_posting(const void *a, const void *b)
{
    return COMPARE(((const struct end *)a)->posted_ns, ((const struct end *)b)->posted_ns);
}

static int by_number(const void *a, const void *b)
{
    return COMPARE(((const struct end *)a)->number, ((const struct end *)b)->number);
}

/* Ends with no number go by the order of their posting, on whichever thread that was. */
static void put_in_order(GArray *list)
{
    g_array_sort(list, by_posting);
    uint64_t latest = 0;
    for (guint i = 0; i < list->len; i++) {
        struct end *end = &g_array_index(list, struct end, i);
        end->number = latest = end->number ? end->number : latest + 1;
    }
    g_array_sort(list, by_number);
}

static void match(GArray *arrows, GArray *sends, GArray *receives)
{
    put_in_order(sends);
    put_in_order(receives);
    for (guint s = 0, r = 0; s < sends->len && r < receives->len;) {
        const struct end *send = &g_array_index(sends, struct end, s),
                         *receive = &g_array_index(receives, struct end, r);
        const int order = by_number(send, receive);
        const struct arrow arrow = {
            {send->time_ns, receive->time_ns, 0}, send->bytes, send->row, receive->row, send->tag};
        if (order == 0)
            g_array_append_val(arrows, arrow);
        s += order <= 0;
        r += order >= 0;
    }
}

GArray *arrow_ends_join(struct arrow_ends *ends)
{
    GArray *arrows = g_array_new(FALSE, FALSE, sizeof(struct arrow));
    while (ends->lists->len) {
        const guint last = ends->lists->len - 2;
        match(arrows, ends->lists->pdata[last], ends->lists->pdata[last + 1]);
        g_ptr_array_set_size(ends->lists, (gint)last);
    }
    channels_destroy(ends->channels);
    g_ptr_array_unref(ends->lists);
    g_free(ends);
    intervals_sort(arrows);
    return arrows;
}
