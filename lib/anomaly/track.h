/* What one unit of some code usually takes, and what the latest slices have taken beyond that. */
#ifndef PERFD_ANOMALY_TRACK_H
#define PERFD_ANOMALY_TRACK_H

#include "lib/anomaly/hindsight.h"
#include "lib/anomaly/usual.h"

struct lap {
    float units;   /* that have ended in the slice */
    float seconds; /* that those took, also in earlier slices */
    float open_s;  /* of the one in flight */
    float lost_s;  /* beyond the usual; see track_book */
    bool teaches;
};

/* Starts as zeros. */
struct track {
    struct usual cost;
    float settled_s, wander_s; /* the mean of that over a minute, and its mean distance from it */
    float longest_s;           /* for which one has been seen in flight, of late */
    float booked_s;            /* of the one in flight, as lost in earlier slices */
    float allowed_s;           /* to the one in flight */
    bool has_spikes; /* a fair share of its units are other code, which must not raise its cost */
    struct lap laps[HINDSIGHT + 1];
};

static inline struct lap *track_lap(struct track *track, uint64_t slice)
{
    return &track->laps[slice % (sizeof track->laps / sizeof *track->laps)];
}

/* Sets the `lost_s` of the lap that has been put in the place of slice number `slice`, unless the
 * cost is still unknown. A unit in flight loses time as soon as it has outlasted the usual. */
void track_book(struct track *track, uint64_t slice);
void track_learn(struct track *track, uint64_t slice);

/* By how much a unit is now faster than it has often been. */
float track_slack_s(const struct track *track);

/* How long one may be in flight. */
float track_allowance_s(const struct track *track);

#endif
