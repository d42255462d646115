/* A thread's part of a report, read while the thread runs; see readings.h. */
#include <string.h>

#include "client-lib/core/client.h"
#include "client-lib/core/estimates.h"
#include "client-lib/core/places.h"
#include "client-lib/core/report.h"

#define BOARD_TRIES 64

static void put_definition(struct report *report, const struct perfd_node *node)
{
    struct wire_writer *out = &report->writer;
    const struct module *module = node->module;
    uint32_t region = report_name(report, node->region);
    uint32_t path = report_name(report, module ? module->path : NULL);
    uint32_t build_id = report_name(report, module ? module->build_id : NULL);
    size_t record = wire_record_begin(out, WIRE_NODE);
    wire_put_uint(out, node->index);
    wire_put_uint(out, node->parent->index);
    wire_put_uint(out, region);
    wire_put_uint(out, path);
    wire_put_uint(out, build_id);
    wire_put_uint(out, (uintptr_t)node->site - (module ? module->bias : 0));
    wire_record_end(out, record);
}

/* Returns the last block that was read. Node 0 is always the root, and needs no definition. */
static const struct node_block *put_definitions(struct report *report, struct thread *thread)
{
    uint32_t known = report->is_full ? 0 : thread->reported_nodes, first = 0;
    for (const struct node_block *block = thread->first_block;;) {
        const struct node_block *newer = ACQUIRE(block->newer); /* once set, the count is final */
        uint32_t count = ACQUIRE(block->count);
        for (uint32_t i = known > first ? known - first : 0; i < count; i++)
            if (first + i > 0)
                put_definition(report, &block->nodes[i]);
        first += count;
        if (!newer) {
            thread->reported_nodes = first;
            return block;
        }
        block = newer;
    }
}

static uint64_t digest_of(const struct perfd_node *node, const struct reading *reading)
{
    uint64_t digest = reading->calls * HASH_MULTIPLIER + reading->closed_ticks;
    digest = (digest * HASH_MULTIPLIER) ^ (PEEK(node->max_ticks) + PEEK(node->min_ticks));
    for (const struct cell *cell = ACQUIRE(node->cells); cell; cell = cell->next) {
        double amount = PEEK(cell->amount);
        uint64_t bits;
        memcpy(&bits, &amount, sizeof bits);
        bits += cell->count ? PEEK(cell->count->read_ticks) * HASH_MULTIPLIER : 0;
        digest = ((digest ^ digest >> 32) + bits + 1) * HASH_MULTIPLIER;
    }
    return digest;
}

/* Whether they differ from those in `*reported`, which then has them. */
static bool renew_extremes(uint64_t *reported, uint64_t min_ticks, uint64_t max_ticks)
{
    const uint64_t digest = (min_ticks + 1) * HASH_MULTIPLIER + max_ticks;
    if (!reported)
        return true;
    const bool differs = digest != *reported;
    *reported = digest;
    return differs;
}

static void put_totals(struct report *report, const struct perfd_node *node,
                       const struct reading *reading, uint64_t *reported_extremes)
{
    struct wire_writer *out = &report->writer;
    const uint64_t untimed = reading->untimed_calls;
    uint64_t min_ticks = PEEK(node->min_ticks), max_ticks = PEEK(node->max_ticks);
    if (!node->parent || !reading->calls || reading->guessed_ticks || min_ticks > max_ticks ||
        max_ticks == EXTREMES_UNKNOWN) {
        min_ticks = 1;
        max_ticks = 0;
    }
    const bool is_long =
        renew_extremes(reported_extremes, min_ticks, max_ticks) || untimed || report->is_full;
    const size_t record = wire_record_begin(out, is_long ? WIRE_TOTALS : WIRE_PROGRESS);
    wire_put_uint(out, node->index);
    wire_put_uint(out, reading->calls);
    if (is_long)
        wire_put_uint(out, untimed < reading->calls ? reading->calls - untimed : 0);
    wire_put_uint(out, reading->closed_ticks);
    if (is_long) {
        wire_put_uint(out, min_ticks);
        wire_put_uint(out, max_ticks);
    }
    wire_record_end(out, record);
}

static void put_metrics(struct report *report, const struct perfd_node *node)
{
    struct wire_writer *out = &report->writer;
    for (const struct cell *cell = ACQUIRE(node->cells); cell; cell = cell->next) {
        uint32_t metric = report_name(report, cell->metric);
        const size_t record = wire_record_begin(out, WIRE_METRIC);
        wire_put_uint(out, node->index);
        wire_put_uint(out, metric);
        report_put_number(report, PEEK(cell->amount));
        if (cell->count) {
            wire_put_uint(out, PEEK(cell->count->read_ticks));
            wire_put_uint(out, PEEK(cell->count->is_estimated));
        }
        wire_record_end(out, record);
    }
}

static void put_node(struct report *report, struct perfd_node *node, struct reading reading,
                     bool is_on_stack, uint64_t *reported_extremes)
{
    if (is_on_stack) {
        size_t record = wire_record_begin(&report->writer, WIRE_FRAME);
        wire_put_uint(&report->writer, node->index);
        wire_put_uint(&report->writer, reading.open_ticks);
        wire_record_end(&report->writer, record);
    } else {
        reading.closed_ticks += reading.open_ticks; /* entered after the stack was read */
    }
    uint64_t digest = digest_of(node, &reading);
    if (report->is_full || digest != node->reported_digest) {
        put_totals(report, node, &reading, reported_extremes);
        put_metrics(report, node);
    }
    node->reported_digest = digest;
}

/* The instant at which a thread's innermost call was read. */
struct instant {
    const struct perfd_node *node;
    uint64_t state;
    uint64_t ticks; /* 0 if that call was not being timed */
};

/* While that call lasts, those around it count up to the same instant, and so does the trace. */
static struct reading read_open(const struct perfd_node *node, struct instant *instant)
{
    const uint64_t state = ACQUIRE(node->state), entered_ticks = ACQUIRE(node->entered_ticks);
    struct reading reading = reading_of(node);
    if (!instant->node)
        *instant = (struct instant){node, state,
                                    reading.open_ticks ? entered_ticks + reading.open_ticks : 0};
    if (ACQUIRE(instant->node->state) != instant->state)
        instant->ticks = 0;
    if (reading.open_ticks && instant->ticks > entered_ticks)
        reading.open_ticks = instant->ticks - entered_ticks;
    return reading;
}

/* Youngest first: a parent is then read after its children, and never has less time than they. */
static void put_nodes(struct report *report, struct thread *thread, const struct node_block *last,
                      const struct perfd_node *top)
{
    const uint32_t count = thread->reported_nodes;
    const bool has_estimates = estimates_update(thread, count);
    struct instant instant = {0};
    for (const struct node_block *block = last; block; block = block->older) {
        for (uint32_t i = ACQUIRE(block->count); i-- > 0;) {
            struct perfd_node *node = &block->nodes[i];
            bool is_on_stack = node == top;
            if (is_on_stack)
                top = node->parent;
            if (node->index < count)
                put_node(report, node,
                         has_estimates ? estimates_reading(thread, node)
                         : is_on_stack ? read_open(node, &instant)
                                       : reading_of(node),
                         is_on_stack,
                         block->reported_extremes ? &block->reported_extremes[i] : NULL);
        }
    }
    thread->stream.reported_ticks = instant.ticks ? instant.ticks : client_ticks();
}

/* Most untimed polls say nothing, so the latest that did speaks for them while the loop turns. */
static bool is_brief_and_untimed(const struct perfd_node *node)
{
    return ACQUIRE(node->state) & NODE_UNTIMED && !PEEK(node->notes)->pace.watched_open_ticks;
}

/* False unless `copy` is whole and is about the open call of `top`. */
static bool copy_board(const struct thread *thread, const struct perfd_node *top,
                       struct wait_board *copy)
{
    const struct wait_board *board = ACQUIRE(thread->board);
    if (!board || !top)
        return false;
    uint32_t sequence = ACQUIRE(board->sequence);
    memcpy(copy, board, sizeof *copy);
    atomic_thread_fence(memory_order_acquire);
    return sequence % 2 == 0 && sequence == PEEK(board->sequence) && copy->node == top &&
           (copy->call == PEEK(top->calls) || is_brief_and_untimed(top));
}

/* `node` is NULL for the innermost open call. */
static void put_wait(struct report *report, const struct perfd_node *node,
                     const struct perfd_wait *wait, uint32_t total)
{
    struct wire_writer *out = &report->writer;
    uint32_t name = report_name(report, wait->comm_name);
    uint32_t members = report_name(report, wait->comm_members);
    uint32_t posted_by = report_name(report, wait->posted_by);
    size_t record = wire_record_begin(out, node ? WIRE_LAST_WAIT : WIRE_WAIT);
    if (node)
        wire_put_uint(out, node->index);
    wire_put_uint(out, total);
    wire_put_uint(out, wait->operation);
    wire_put_int(out, wait->peer);
    wire_put_int(out, wait->tag);
    wire_put_uint(out, wait->comm_id);
    wire_put_uint(out, wait->collective);
    wire_put_uint(out, name);
    wire_put_uint(out, members);
    wire_put_uint(out, wait->count);
    wire_put_uint(out, posted_by);
    wire_record_end(out, record);
}

/* A loop that polls rewrites the board all the time. If no try succeeds, a later report's will. */
static void put_last_wait(struct report *report, struct thread *thread)
{
    const struct wait_board *board = ACQUIRE(thread->board);
    if (!board || (!report->is_full && PEEK(board->sequence) == thread->reported_board))
        return;
    for (int tries = 0; tries < BOARD_TRIES; tries++) {
        const uint32_t sequence = ACQUIRE(board->sequence), total = board->total;
        const struct perfd_node *node = board->count ? board->node : NULL;
        const struct perfd_wait wait = board->waits[0];
        atomic_thread_fence(memory_order_acquire);
        if (sequence % 2 || sequence != PEEK(board->sequence))
            continue;
        if (node && node->index < thread->reported_nodes) {
            put_wait(report, node, &wait, total);
            thread->reported_board = sequence;
        }
        return;
    }
}

static void put_pairs(struct report *report, const struct peer_table *table)
{
    for (uint32_t block = 0; table && block < table->block_count; block++) {
        struct peer *peers = ACQUIRE(table->blocks[block]);
        for (uint32_t i = 0; peers && i < PEERS_PER_BLOCK; i++) {
            uint64_t messages = ACQUIRE(peers[i].messages);
            if (messages == (report->is_full ? 0 : peers[i].reported_messages))
                continue;
            peers[i].reported_messages = messages;
            size_t record = wire_record_begin(&report->writer, WIRE_PAIR);
            wire_put_uint(&report->writer, block * PEERS_PER_BLOCK + i);
            wire_put_uint(&report->writer, messages);
            wire_put_uint(&report->writer, PEEK(peers[i].bytes));
            wire_record_end(&report->writer, record);
        }
    }
}

void report_put_thread(struct report *report, struct thread *thread, uint32_t index)
{
    struct wire_writer *out = &report->writer;
    struct wait_board board;
    places_settle(thread);
    const struct perfd_node *top = ACQUIRE(thread->current);
    bool has_waits = copy_board(thread, top, &board);
    bool must_appear = report->is_full || thread->reported_stack || !thread->reported_nodes;
    thread->reported_stack = top != NULL;

    const struct perfd_name *name = ACQUIRE(thread->name);
    size_t size_before = out->size, record = wire_record_begin(out, WIRE_THREAD);
    wire_put_uint(out, index);
    wire_put_uint(out, (uint64_t)PEEK(thread->tid));
    wire_put_string(out, name ? name->text : "");
    wire_record_end(out, record);
    size_t size_when_empty = out->size;

    const struct node_block *last = put_definitions(report, thread);
    put_nodes(report, thread, last, top);
    for (uint32_t i = 0; has_waits && i < board.count; i++)
        put_wait(report, NULL, &board.waits[i], board.total);
    if (top && !has_waits)
        put_last_wait(report, thread);
    put_pairs(report, ACQUIRE(thread->peers));
    if (report->has_samples && thread->spots)
        report_put_spots(report, thread->spots);
    if (!must_appear && out->size == size_when_empty)
        out->size = size_before; /* it ended long ago */
}
