#include "lib/anomaly/track.h"

#include <glib.h>
#include <math.h>

#define MEMORY 24
#define LONG_MEMORY 600
#define LEAST_STEP 0.05f
#define SPIKE_STEP 0.12f
#define TINY_S 1e-4f
#define FORGETTING 0.995f

float track_allowance_s(const struct track *track)
{
    return (track->has_spikes ? 2 : 1.25f) * MAX(track->cost.level, track->longest_s);
}

float track_slack_s(const struct track *track)
{
    return MAX(track->settled_s + track->wander_s - track->cost.level, 0);
}

static void settle(struct track *track)
{
    const float weight = 1 / (float)MIN(track->cost.count - USUAL_FIRST + 1, LONG_MEMORY);
    track->settled_s += weight * (track->cost.level - track->settled_s);
    track->wander_s += weight * (fabsf(track->cost.level - track->settled_s) - track->wander_s);
}

void track_learn(struct track *track, uint64_t slice)
{
    struct lap *lap = track_lap(track, slice);
    if (!lap->teaches)
        return;
    lap->teaches = false;
    track->longest_s = MAX(FORGETTING * track->longest_s, lap->open_s);
    if (lap->units == 0)
        return;
    float cost_s = lap->seconds / lap->units;
    if (track->has_spikes && usual_is_known(&track->cost))
        cost_s = MIN(cost_s, (1 + SPIKE_STEP) * track->cost.level + TINY_S);
    usual_learn(&track->cost, cost_s, LEAST_STEP * track->cost.level, MEMORY);
    if (usual_is_known(&track->cost))
        settle(track);
}

void track_book(struct track *track, uint64_t slice)
{
    struct lap *lap = track_lap(track, slice);
    if (!usual_is_known(&track->cost)) {
        track_learn(track, slice);
        return;
    }
    /* Once a unit is overdue its allowance stands, or a long halt would come to excuse itself. */
    if (lap->units > 0 || track->booked_s == 0 || track->allowed_s == 0)
        track->allowed_s = track_allowance_s(track);
    const float overdue_s = MAX(lap->open_s - track->allowed_s, 0);
    const float booked_s =
        lap->units > 0 ? MIN(track->booked_s, lap->seconds) : MIN(track->booked_s, overdue_s);
    lap->lost_s = lap->seconds - lap->units * track->cost.level + overdue_s - booked_s;
    track->booked_s = overdue_s;
}
