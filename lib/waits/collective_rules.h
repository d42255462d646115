/* Who waited for whom in a collective. */
#ifndef PERFD_WAITS_COLLECTIVE_RULES_H
#define PERFD_WAITS_COLLECTIVE_RULES_H

#include "lib/waits/operation.h"

/* One collective. Members are in the communicator's order, an intercommunicator's second group
 * after its first. */
struct meeting {
    enum trace_collective operation;
    bool is_on_window;
    uint32_t root; /* a member, or TRACE_NONE */
    uint32_t size;
    uint32_t first_group_size;
    struct operation **parts; /* by member; NULL where the trace has none */
};

/* Tells each member's call what it needed, where all that it may have needed is known. */
void meeting_judge(const struct meeting *meeting);

#endif
