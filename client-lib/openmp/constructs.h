/* The OpenMP constructs that become regions. */
#ifndef PERFD_OPENMP_CONSTRUCTS_H
#define PERFD_OPENMP_CONSTRUCTS_H

#include "client-lib/core/adapter.h"

enum construct {
    CONSTRUCT_NONE,
    CONSTRUCT_PARALLEL,
    CONSTRUCT_TEAMS,
    CONSTRUCT_IDLE,
    CONSTRUCT_LOOP,
    CONSTRUCT_SECTIONS,
    CONSTRUCT_SINGLE,
    CONSTRUCT_TASK,
    CONSTRUCT_BARRIER,
    CONSTRUCT_IMPLICIT_BARRIER,
    CONSTRUCT_TASKWAIT,
    CONSTRUCT_TASKGROUP_WAIT,
    CONSTRUCT_CRITICAL_WAIT,
    CONSTRUCT_LOCK_WAIT,
    CONSTRUCT_ORDERED_WAIT,
    CONSTRUCT_COUNT
};

void constructs_init(void);

const struct perfd_name *construct_name(enum construct construct);

/* The node that was opened. NULL when there is nothing to leave, though the call may have been
 * counted on an overflow row. */
struct perfd_node *construct_enter(enum construct construct, const void *site);

/* The same, and says whether the call was counted at all. */
struct perfd_node *construct_try(enum construct construct, const void *site, bool *is_counted);

#endif
