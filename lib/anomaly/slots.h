/* The call paths of one rank that its pace goes by, with what the latest slice has of each. */
#ifndef PERFD_ANOMALY_SLOTS_H
#define PERFD_ANOMALY_SLOTS_H

#include "lib/anomaly/graph.h"
#include "lib/anomaly/track.h"

/* What a slot's children have in the slice. */
struct inside {
    float calls;         /* polls aside */
    float strange_calls; /* of those, the ones that its cost has not been learnt with */
    float polls;
    float estimated_wait_s; /* in MPI calls whose timing is thinned */
    float lead_s;
    float longest_lead_s;        /* the most that usually comes before a call of one */
    float most_rate, least_rate; /* of the children that every iteration calls */
};

struct slot {
    const struct path *path;
    enum call_role role;
    bool has_children;
    struct graph_call now; /* zeros in a slice that lacks it */
    struct {
        float open_calls, open_s;
    } before;
    struct inside inside;
    struct slot *parent; /* NULL if that has no slot; valid until the next slots_take */

    uint64_t first_slice, latest_slice, slices; /* with it; the first moves on over long waits */
    float presence;                             /* the share of recent slices that have it */
    float rate, poll_rate, seconds;             /* of a recent slice */

    uint32_t familiar_slices; /* in which its parent's cost was learnt with its calls */
    uint32_t
        strange_slices; /* in a row, in or since which most of its children's calls were strange */

    /* The pace's. */
    float pending_s, held_calls;
    bool predates_phase; /* it was rare when the phase began, and has kept its costs */
    struct track body;   /* its own time */
    struct track *leads; /* by enum lead_kind; NULL unless the graphs have them */
};

GArray *slots_create(void);

/* `slice` counts the slices with figures. Returns the seconds of the paths that got no slot. */
float slots_take(GArray *slots, const struct graph_node *node, uint64_t slice);

/* Whether few slices have it, as with a checkpoint. */
static inline bool slot_is_rare(const struct slot *slot, uint64_t slice)
{
    return slot->presence < 0.4f && (float)slot->slices < 0.2f * (float)(slice - slot->first_slice);
}

/* Whether a fair share lack it. */
static inline bool slot_is_occasional(const struct slot *slot, uint64_t slice)
{
    return slot->presence < 0.75f &&
           (float)slot->slices < 0.75f * (float)(slice - slot->first_slice);
}

static inline struct slot *slot_at(const GArray *slots, guint index)
{
    return &g_array_index(slots, struct slot, index);
}

#endif
