/* Who needs whom in a collective. */
#ifndef PERFD_TRACE_NEEDS_H
#define PERFD_TRACE_NEEDS_H

#include "lib/trace/trace.h"

enum need_shape {
    NEED_UNKNOWN,
    ALL_NEED_ALL,
    ALL_NEED_ROOT,
    ROOT_NEEDS_ALL,
    EACH_NEEDS_LOWER,
};

struct need {
    enum need_shape shape;
    bool may_leave_early; /* MPI lets a member return before those have come */
};

/* `moves_data` is whether any member sent or received a byte. */
struct need need_of(enum trace_collective operation, bool is_on_window, bool moves_data);

#endif
