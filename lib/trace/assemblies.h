/* The collectives of which some members' parts have come, for those who read in order of time.
 *
 * What a part is, and when to stop waiting for the rest, is theirs: collective_order.c needs two
 * instants and waits for a second, and lib/waits needs whole calls and waits while it has room.
 * lib/timeline reads one location after the other and keeps every part, so it sorts them. */
#ifndef PERFD_TRACE_ASSEMBLIES_H
#define PERFD_TRACE_ASSEMBLIES_H

#include "lib/trace/needs.h"
#include "lib/trace/rosters.h"

/* The first member of the caller's own record of a collective. */
struct assembly {
    uint64_t number;
    uint32_t comm;
    const struct roster *roster;
    enum trace_collective operation;
    uint32_t root; /* a member, or TRACE_NONE */
    uint32_t arrived;
    bool moves_data;
    bool is_at_odds; /* the parts are not of one collective */
    GList link;
};

struct assemblies {
    GHashTable *open;
    GQueue oldest_first;
};

void assemblies_init(struct assemblies *assemblies);
/* None may be open. */
void assemblies_clear(struct assemblies *assemblies);

/* Each gives the caller's record, or NULL. */
void *assemblies_find(const struct assemblies *assemblies, uint32_t comm, uint64_t number);
void *assemblies_oldest(const struct assemblies *assemblies);

/* Fills `assembly` for the collective of a TRACE_COLLECTIVE_END, with no part yet. It stays the
 * caller's, and must not move until it is closed. */
void assemblies_open(struct assemblies *assemblies, struct assembly *assembly,
                     const struct roster *roster, const struct trace_event *event, uint64_t number);
void assemblies_close(struct assemblies *assemblies, struct assembly *assembly);

/* Counts a member's TRACE_COLLECTIVE_END in. Returns whether all have now come. */
bool assembly_join(struct assembly *assembly, const struct trace_event *event);
/* NEED_UNKNOWN if its parts are at odds. */
struct need assembly_need(const struct assembly *assembly);

#endif
