/* Reads a node while its thread runs. The reporter often shares that thread's core and has then
 * interrupted it, so nothing here waits for the thread or tries again. */
#ifndef PERFD_CORE_READINGS_H
#define PERFD_CORE_READINGS_H

#include "client-lib/core/tree.h"

struct reading {
    uint64_t calls;
    uint64_t untimed_calls;
    uint64_t closed_ticks;
    uint64_t open_ticks;
    uint64_t guessed_ticks; /* for the untimed calls; not part of the two before */
};

/* For the reporter. Read children before their parents, which then never have less time. */
struct reading reading_of(const struct perfd_node *node);

#endif
