/* The records of a process's threads. */
#include "daemon/relay/encode.h"

static void put_node(const struct encoder *encoder, uint32_t index, const struct node *node)
{
    struct glossary *glossary = encoder->glossary;
    const struct site *site = node->path->site;
    const uint32_t region = glossary_region(glossary, node->path->region);
    const uint32_t module = glossary_text(glossary, site ? site->module : NULL);
    const uint32_t build_id = glossary_text(glossary, site ? site->build_id : NULL);
    put_record(encoder->out, WIRE_NODE,
               UINTS(index, node->parent, region, module, build_id, site ? site->offset : 0));
}

static void put_value(const struct encoder *encoder, uint32_t node, const struct value *value)
{
    struct wire_writer *out = encoder->out;
    const size_t record = wire_record_begin(out, WIRE_METRIC);
    wire_put_uint(out, node);
    wire_put_uint(out, glossary_text(encoder->glossary, value->metric->name));
    wire_put_number(out, value->amount);
    if (value->is_counter)
        put_uints(out, UINTS(value->read_ticks, value->is_estimated));
    wire_record_end(out, record);
}

static void put_totals(const struct encoder *encoder, const struct thread *thread, uint32_t index)
{
    const struct node *node = thread_node(thread, index);
    const bool has_extremes = node->min_ticks <= node->max_ticks;
    put_record(encoder->out, WIRE_TOTALS,
               UINTS(index, node->calls, node->timed_calls, node->closed_ticks,
                     has_extremes ? node->min_ticks : 1, has_extremes ? node->max_ticks : 0));
    for (uint32_t at = node->first_value; at != NO_INDEX;) {
        const struct value *value = &g_array_index(thread->values, struct value, at);
        put_value(encoder, index, value);
        at = value->next;
    }
}

static void put_nodes(const struct encoder *encoder, const struct thread *thread, uint32_t known)
{
    for (uint32_t i = 0; i < thread->nodes->len; i++) {
        if (i >= known && i > 0)
            put_node(encoder, i, thread_node(thread, i));
        if (is_news(encoder, thread_node(thread, i)->revision))
            put_totals(encoder, thread, i);
    }
}

static void put_spots(const struct encoder *encoder, const struct thread *thread, uint32_t known)
{
    for (uint32_t i = 0; i < thread->spots->len; i++) {
        const struct spot *spot = thread_spot(thread, i);
        if (i >= known) {
            const uint32_t module = glossary_text(encoder->glossary, spot->site->module);
            const uint32_t build_id = glossary_text(encoder->glossary, spot->site->build_id);
            put_record(encoder->out, WIRE_SPOT,
                       UINTS(i, spot->node, spot->caller == NO_INDEX ? 0 : spot->caller + 1, module,
                             build_id, spot->site->offset));
        }
        if (is_news(encoder, spot->revision) && (spot->samples || spot->cpu_ns))
            put_record(encoder->out, WIRE_SAMPLES, UINTS(i, spot->samples, spot->cpu_ns));
    }
}

static void put_pairs(const struct encoder *encoder, const struct thread *thread)
{
    for (guint i = 0; i < thread->pairs->len; i++) {
        const struct pair *pair = &g_array_index(thread->pairs, struct pair, i);
        if (is_news(encoder, pair->revision))
            put_record(encoder->out, WIRE_PAIR,
                       UINTS((uint64_t)pair->peer, pair->messages, pair->bytes));
    }
}

/* With a node, it is the last wait. */
static void put_wait(const struct encoder *encoder, uint32_t node, uint32_t total,
                     const struct wait *wait)
{
    struct wire_writer *out = encoder->out;
    const uint32_t name = glossary_text(encoder->glossary, wait->comm_name);
    const uint32_t members = glossary_text(encoder->glossary, wait->comm_members);
    const uint32_t poster = glossary_text(encoder->glossary, wait->posted_by);
    const size_t record = wire_record_begin(out, node ? WIRE_LAST_WAIT : WIRE_WAIT);
    if (node)
        wire_put_uint(out, node);
    put_uints(out, UINTS(total, wait->operation));
    wire_put_int(out, wait->peer);
    wire_put_int(out, wait->tag);
    put_uints(out, UINTS(wait->comm_id, wait->collective, name, members, wait->count, poster));
    wire_record_end(out, record);
}

static void put_whereabouts(const struct encoder *encoder, const struct thread *thread)
{
    for (guint i = thread->stack->len; i-- > 0;) {
        const uint32_t node = g_array_index(thread->stack, uint32_t, i);
        put_record(encoder->out, WIRE_FRAME, UINTS(node, thread_node(thread, node)->open_ticks));
    }
    for (guint i = 0; i < thread->waits->len; i++)
        put_wait(encoder, 0, MAX(thread->wait_total, thread->waits->len),
                 &g_array_index(thread->waits, struct wait, i));
    const struct last_wait *last = &thread->last_wait;
    if (last->node && last->node < thread->nodes->len)
        put_wait(encoder, last->node, last->total, &last->first);
}

static void put_thread(const struct encoder *encoder, uint32_t index, struct told_thread *told)
{
    const struct thread *thread = encoder->process->threads->pdata[index];
    if (!is_news(encoder, thread->revision))
        return;
    const size_t record = wire_record_begin(encoder->out, WIRE_THREAD);
    put_uints(encoder->out, UINTS(index, (uint64_t)thread->tid));
    wire_put_string(encoder->out, thread->name);
    wire_record_end(encoder->out, record);
    put_nodes(encoder, thread, told->nodes);
    put_whereabouts(encoder, thread);
    put_pairs(encoder, thread);
    put_spots(encoder, thread, told->spots);
    *told = (struct told_thread){thread->nodes->len, thread->spots->len};
}

void encode_threads(const struct encoder *encoder)
{
    struct told *told = encoder->told;
    if (!told->threads)
        told->threads = g_array_new(FALSE, TRUE, sizeof(struct told_thread));
    g_array_set_size(told->threads, encoder->process->threads->len);
    for (uint32_t i = 0; i < told->threads->len; i++)
        put_thread(encoder, i, &g_array_index(told->threads, struct told_thread, i));
}
