#include "lib/trace/causality.h"

#include <inttypes.h>

#include "lib/base/hash.h"
#include "lib/trace/channels.h"
#include "lib/trace/collective_order.h"
#include "lib/trace/merge.h"

/* The end of a message that came first. */
struct end {
    struct message_id id;
    int64_t time_ns;
    uint32_t host;
    bool is_send;
    GList link;
};

struct pass {
    uint32_t *hosts; /* by location */
    GPtrArray *maps; /* by host */
    struct channels *channels;
    GHashTable *ends; /* that wait for their other */
    GQueue oldest_first;
    struct shifts *shifts;
    struct collective_order *collectives;
    uint64_t far_too_early;
};

static guint hash_end(const void *key)
{
    const struct message_id *id = key;
    return hash_pair(id->channel, id->number);
}

static gboolean is_same_message(const void *one, const void *other)
{
    const struct message_id *a = one, *b = other;
    return a->channel == b->channel && a->number == b->number;
}

static void forget(struct pass *pass, struct end *end)
{
    g_queue_unlink(&pass->oldest_first, &end->link);
    g_hash_table_remove(pass->ends, end);
}

static void remember(struct pass *pass, const struct end *end)
{
    struct end *kept = g_memdup2(end, sizeof *end);
    kept->link.data = kept;
    g_queue_push_tail_link(&pass->oldest_first, &kept->link);
    g_hash_table_add(pass->ends, kept);
    while ((kept = g_queue_peek_head(&pass->oldest_first)) &&
           kept->time_ns < end->time_ns - SHIFT_PATIENCE_NS)
        forget(pass, kept);
}

static void join(struct pass *pass, const struct end *first, const struct end *second)
{
    const struct end *send = first->is_send ? first : second;
    const struct end *receive = first->is_send ? second : first;
    if (first->is_send == second->is_send || first->host == second->host)
        return;
    if (second->time_ns - first->time_ns < SHIFT_REACH_NS)
        shifts_add(pass->shifts, send->host, send->time_ns, receive->host, receive->time_ns);
    else
        pass->far_too_early += first == receive;
}

static void take(struct pass *pass, uint32_t location, const struct trace_event *event)
{
    struct end end = {.time_ns = MAX(event->time_ns, 0),
                      .host = pass->hosts[location],
                      .is_send = event->type == TRACE_SEND};
    collective_order_take(pass->collectives, location, event);
    if ((event->type != TRACE_SEND && event->type != TRACE_RECEIVE) ||
        !channels_identify(pass->channels, location, event, &end.id))
        return;
    struct end *first = g_hash_table_lookup(pass->ends, &end);
    if (!first) {
        remember(pass, &end);
        return;
    }
    join(pass, first, &end);
    forget(pass, first);
}

static void destroy_map(void *map)
{
    time_map_destroy(map);
}

static GHashTable *number_hosts(struct pass *pass, const struct trace *trace)
{
    GHashTable *maps = g_hash_table_new_full(NULL, NULL, NULL, destroy_map);
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    for (uint32_t i = 0; i < trace->locations->len; i++) {
        void *host = (void *)TRACE_PROCESS(trace, TRACE_LOCATION(trace, i)->process)->host;
        if (!g_hash_table_contains(numbers, host)) {
            struct time_map *map = time_map_create();
            g_hash_table_insert(numbers, host, GUINT_TO_POINTER(pass->maps->len));
            g_hash_table_insert(maps, host, map);
            g_ptr_array_add(pass->maps, map);
        }
        pass->hosts[i] = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, host));
    }
    return maps;
}

static bool read_all(struct pass *pass, struct trace *trace, struct error *err)
{
    struct trace_merge *merge = trace_merge_open(trace, NULL, NULL, err);
    const struct trace_event *event;
    uint32_t location;
    enum trace_read read = TRACE_FAILED;
    while (merge && (read = trace_merge_next(merge, &location, &event, err)) == TRACE_GOT_ONE)
        take(pass, location, event);
    trace_merge_close(merge);
    return read == TRACE_ENDED;
}

GHashTable *causality_maps(struct trace *trace, struct error *err)
{
    g_autofree uint32_t *hosts = g_new(uint32_t, trace->locations->len);
    g_autoptr(GPtrArray) by_number = g_ptr_array_new();
    g_autoptr(GHashTable) ends = g_hash_table_new_full(hash_end, is_same_message, g_free, NULL);
    struct pass pass = {hosts, by_number, channels_create(trace), .ends = ends};
    g_autoptr(GHashTable) maps = number_hosts(&pass, trace);
    pass.shifts = shifts_create((struct time_map **)by_number->pdata, by_number->len);
    pass.collectives = collective_order_create(trace, hosts, pass.shifts);
    const bool is_read = read_all(&pass, trace, err);
    collective_order_destroy(pass.collectives);
    const uint64_t early = shifts_finish(pass.shifts) + pass.far_too_early;
    channels_destroy(pass.channels);
    if (early)
        trace_warn(trace,
                   "the hosts' clocks could not be fully aligned: up to %" PRIu64
                   " messages seem to arrive before they were sent, or collectives to end before a "
                   "member had entered",
                   early);
    return is_read ? g_steal_pointer(&maps) : NULL;
}
