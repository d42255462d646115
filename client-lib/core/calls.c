#include "client-lib/core/calls.h"

struct perfd_node *calls_open_next_turn(struct thread *thread, struct perfd_node *node)
{
    pace_turn(node);
    return calls_open(thread, node);
}

struct perfd_node *calls_open_without_tsc(struct thread *thread, struct perfd_node *node)
{
    tree_open(thread, node, clock_ticks(false));
    return node;
}

void calls_close_without_tsc(struct thread *thread, struct perfd_node *node)
{
    tree_close_timed(thread, node, clock_ticks(false));
}
