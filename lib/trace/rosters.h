/* The members of a trace's communicators, by world rank. */
#ifndef PERFD_TRACE_ROSTERS_H
#define PERFD_TRACE_ROSTERS_H

#include "lib/trace/trace.h"

/* Members are in the communicator's order, an intercommunicator's second group after its first. */
struct roster {
    GHashTable *members; /* by world rank: its index, and 1 more */
    uint64_t *numbers;   /* by member, for whoever counts its collectives; 0 at first */
    uint32_t size;
    uint32_t first_group_size;
    bool is_window;
};

/* By communicator; each is made when it is first asked for. */
GPtrArray *rosters_create(void);
struct roster *roster_of(GPtrArray *rosters, const struct trace *trace, uint32_t comm);

/* TRACE_NONE for a rank that is not one. */
uint32_t roster_member(const struct roster *roster, int32_t rank);

#endif
