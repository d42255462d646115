/* Who waited for whom in a collective. */
#ifndef PERFD_WAITS_COLLECTIVE_RULES_H
#define PERFD_WAITS_COLLECTIVE_RULES_H

#include "lib/trace/assemblies.h"
#include "lib/waits/operation.h"

struct meeting {
    struct assembly assembly;
    struct operation **parts; /* by member; NULL where the trace has none */
};

/* Tells each member's call what it needed, where all that it may have needed is known. */
void meeting_judge(const struct meeting *meeting);

#endif
