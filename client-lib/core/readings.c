#include "client-lib/core/readings.h"

#include "client-lib/core/client.h"

static void add_untimed(struct reading *reading, const struct perfd_node *node,
                        struct node_notes *notes)
{
    struct pace *pace = &notes->pace;
    pace_read(node, pace, client_ticks());
    reading->untimed_calls = PEEK(notes->timeless_calls) + pace->untimed_calls;
    reading->closed_ticks += pace->watched_ticks;
    reading->open_ticks += pace->watched_open_ticks;
    reading->guessed_ticks = (uint64_t)pace->guessed_ticks + pace->unwatched_ticks;
}

/* The times are the node's at some instant during this call. If it was entered or left meanwhile,
 * the ended calls alone reach up to such an instant. */
struct reading reading_of(const struct perfd_node *node)
{
    uint64_t before = ACQUIRE(node->state), open_ticks = 0;
    if ((before & (NODE_OPEN | NODE_UNTIMED)) == NODE_OPEN)
        open_ticks = client_ticks() - ACQUIRE(node->entered_ticks);
    atomic_thread_fence(memory_order_acquire);
    uint64_t after = ACQUIRE(node->state);
    struct reading reading = {
        .calls = PEEK(node->calls),
        .closed_ticks = after / NODE_TICK,
        .open_ticks = before == after && (int64_t)open_ticks > 0 ? open_ticks : 0,
    };
    struct node_notes *notes = ACQUIRE(node->notes);
    if (notes)
        add_untimed(&reading, node, notes);
    return reading;
}
