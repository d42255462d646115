/* Point-to-point traffic between ranks. */
#include "lib/analysis/core/options.h"
#include "lib/analysis/core/result.h"
#include "lib/analysis/core/table.h"

struct flow {
    int32_t from;
    int32_t to;
    uint64_t messages;
    uint64_t bytes;
};

static struct flow *flow_at(const GArray *flows, guint index)
{
    return &g_array_index(flows, struct flow, index);
}

static int compare_ranks(const void *a, const void *b)
{
    const struct flow *left = a;
    const struct flow *right = b;
    return left->from != right->from ? COMPARE(left->from, right->from)
                                     : COMPARE(left->to, right->to);
}

static int compare_volume(const void *a, const void *b)
{
    const struct flow *left = a;
    const struct flow *right = b;
    return left->bytes != right->bytes ? COMPARE(right->bytes, left->bytes)
                                       : COMPARE(right->messages, left->messages);
}

static void gather(GArray *flows, const struct member *member)
{
    const GPtrArray *threads = member->process->threads;
    for (guint thread = 0; thread < threads->len; thread++) {
        const GArray *pairs = ((const struct thread *)threads->pdata[thread])->pairs;
        for (guint i = 0; i < pairs->len; i++) {
            const struct pair *pair = &g_array_index(pairs, struct pair, i);
            struct flow flow = {member->rank, pair->peer, pair->messages, pair->bytes};
            if (flow.messages || flow.bytes)
                g_array_append_val(flows, flow);
        }
    }
}

/* Threads, workers and steps of one rank add up. */
static void merge(GArray *flows)
{
    g_array_sort(flows, compare_ranks);
    guint merged = 0;
    for (guint i = 0; i < flows->len; i++) {
        const struct flow *flow = flow_at(flows, i);
        if (merged && compare_ranks(flow_at(flows, merged - 1), flow) == 0) {
            flow_at(flows, merged - 1)->messages += flow->messages;
            flow_at(flows, merged - 1)->bytes += flow->bytes;
        } else {
            *flow_at(flows, merged++) = *flow;
        }
    }
    g_array_set_size(flows, merged);
}

static void put_sums(json_t *result, const GArray *flows)
{
    uint64_t messages = 0;
    uint64_t bytes = 0;
    for (guint i = 0; i < flows->len; i++) {
        messages += flow_at(flows, i)->messages;
        bytes += flow_at(flows, i)->bytes;
    }
    put_count(result, "messages", messages);
    put_count(result, "bytes", bytes);
}

static void keep_busiest(GArray *flows, uint32_t top)
{
    if (flows->len <= top)
        return;
    g_array_sort(flows, compare_volume);
    g_array_set_size(flows, top);
    g_array_sort(flows, compare_ranks);
}

bool analyse_comm(const struct scope *scope, const json_t *options, json_t *result,
                  struct error *err)
{
    uint32_t top = NO_LIMIT;
    if (!option_limit(options, "top", &top, err))
        return false;
    g_autoptr(GArray) flows = g_array_new(FALSE, FALSE, sizeof(struct flow));
    for (guint i = 0; i < scope->members->len; i++)
        gather(flows, scope_member(scope, i));
    merge(flows);
    if (!result_fits(MIN(flows->len, top), "use --top or --rank", err))
        return false;
    put_sums(result, flows);
    if (scope->job->lacks & LACKS_HISTORY) {
        put(result, "messages", NULL);
        put(result, "bytes", NULL);
    }
    put_count(result, "omitted", flows->len - MIN(flows->len, top));
    keep_busiest(flows, top);
    json_t *pairs = put_array(result, "pairs");
    for (guint i = 0; i < flows->len; i++) {
        const struct flow *flow = flow_at(flows, i);
        json_t *pair = add_object(pairs);
        put_rank(pair, "from", flow->from);
        put_rank(pair, "to", flow->to);
        put_count(pair, "messages", flow->messages);
        put_count(pair, "bytes", flow->bytes);
    }
    return true;
}
