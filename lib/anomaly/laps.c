/* A region with no calls inside is measured by its ended calls, which is exact. One that has calls
 * inside, as (root) has in a program that only shows its MPI calls, is measured by the stretch
 * before each of those if the graph has that, and else by their number. */
#include "lib/anomaly/laps.h"

#define LULL_ALLOWANCES 4
#define YOUNG_DOUBT 0.15f    /* of a cost, divided by the slices that it rests on */
#define ESTIMATE_DOUBT 0.05f /* of thinned calls; their caller's time is what those leave */

static struct lap exact_lap(const struct slot *slot)
{
    const struct graph_call *now = &slot->now;
    const float units = MAX(now->calls + slot->before.open_calls - now->open_calls, 0);
    const float seconds = now->seconds + slot->before.open_s - now->open_s - slot->inside.lead_s;
    return (struct lap){units, units > 0 ? MAX(seconds, 0) : 0, now->open_s, .teaches = true};
}

/* Time with no units waits for the next. */
static struct lap counted_lap(struct slot *slot, float units, bool teaches)
{
    const float seconds = slot->now.path ? slot->pending_s + slot->now.seconds : 0;
    slot->pending_s = units > 0 ? 0 : seconds;
    return (struct lap){units, seconds - slot->pending_s, slot->pending_s, .teaches = teaches};
}

static void add_lost(const struct reckoning *reckoning, enum call_role role, bool is_between,
                     float lost_s)
{
    struct pace_slice *slice = reckoning->slice;
    *(role_waits(role) ? &slice->wait_lost_s : &slice->lost_s) += lost_s;
    if (role == ROLE_PEER || role == ROLE_POLL)
        slice->peer_lost_s += lost_s;
    if (is_between && !role_waits(role))
        slice->between_s += lost_s;
}

/* `owner` has the time; it is the parent of `slot` for a lead. */
static inline void add_lap(const struct reckoning *reckoning, const struct slot *slot,
                           const struct slot *owner, struct track *track, struct lap taken)
{
    const bool is_known = usual_is_known(&track->cost);
    struct lap *lap = track_lap(track, reckoning->graphs);
    lap->units =
        taken.units; /* one by one, since a copy of the whole would wait for their stores */
    lap->seconds = taken.seconds;
    lap->open_s = taken.open_s;
    lap->lost_s = 0;
    lap->teaches = taken.teaches;
    track_book(track, reckoning->graphs);
    const float usual_s = lap->units * track->cost.level;
    if (!is_known)
        return;
    if (slot_is_rare(slot, reckoning->slices)) {
        lap->lost_s = MAX(lap->lost_s - usual_s - 5 * lap->units * track->cost.spread, 0);
    } else if (!role_waits(owner->role)) {
        reckoning->slice->usual_s += usual_s;
        reckoning->slice->doubt_s += usual_s * YOUNG_DOUBT / (float)track->cost.count;
    }
    add_lost(reckoning, owner->role, owner->has_children, lap->lost_s);
}

static void note_stretch(const struct reckoning *reckoning, const struct slot *slot,
                         float booked_before_s)
{
    const float booked_s = MAX(booked_before_s, slot->body.booked_s);
    reckoning->slice->is_overdue |= booked_s > 0;
    reckoning->slice->is_lull |= slot->inside.calls == 0 && booked_s > 0 &&
                                 booked_s > (LULL_ALLOWANCES - 1) * track_allowance_s(&slot->body);
}

/* While a rank polls more than usual it waits, and its loop's time is no work. */
static void take_between(const struct reckoning *reckoning, struct slot *slot)
{
    const struct inside *inside = &slot->inside;
    const float booked_before_s = slot->body.booked_s;
    const bool teaches = reckoning->node->state == NODE_EXACT;
    if (inside->polls > 1.1f * slot->poll_rate + 2 && usual_is_known(&slot->body.cost)) {
        slot->pending_s = slot->body.booked_s = 0;
        return;
    }
    add_lap(reckoning, slot, slot, &slot->body,
            counted_lap(slot, slot->now.calls + inside->calls, teaches));
    note_stretch(reckoning, slot, booked_before_s);
    reckoning->slice->doubt_s += ESTIMATE_DOUBT * inside->estimated_wait_s;
    reckoning->slice->slack_s += (slot->now.calls + inside->calls) * track_slack_s(&slot->body);
    if (slot->now.path)
        reckoning->slice->grain_s += slot->seconds / MAX(inside->least_rate, 1);
}

/* Its body is then the stretch up to its exit. (root) has none, so that is learnt as nothing. */
static void take_stretches(const struct reckoning *reckoning, struct slot *slot)
{
    const float booked_before_s = slot->body.booked_s;
    struct lap lap = exact_lap(slot);
    slot->body.has_spikes = true;
    /* Steps may keep time with the slices, which then never end late in a stretch. */
    slot->body.longest_s = MAX(slot->body.longest_s, slot->inside.longest_lead_s);
    if (lap.units == 0 && slot->inside.calls + slot->inside.polls > 0 && !slot->now.calls &&
        slot->before.open_calls && !usual_is_known(&slot->body.cost))
        lap.units = 1;
    add_lap(reckoning, slot, slot, &slot->body, lap);
    if (booked_before_s > 0 && slot->inside.lead_s > 0 && lap.units == 0) { /* a lead has it now */
        const float twice_s = booked_before_s - MIN(booked_before_s, slot->body.booked_s);
        track_lap(&slot->body, reckoning->graphs)->lost_s -= twice_s;
        add_lost(reckoning, slot->role, true, -twice_s);
    }
    note_stretch(reckoning, slot, booked_before_s);
}

/* Calls count at their entries, so a lone one, which may go on, is held for a later slice. */
static struct lap held_lap(struct slot *slot)
{
    const float held =
        slot->now.path && slot->now.calls <= 1 ? MAX(slot->now.calls, slot->held_calls) : 0;
    const float units = slot->held_calls + slot->now.calls - held;
    const float seconds = slot->pending_s + slot->now.seconds;
    slot->held_calls = held;
    slot->pending_s = units > 0 || !slot->now.path ? 0 : seconds;
    return (struct lap){units, units > 0 ? seconds : 0, slot->pending_s, .teaches = true};
}

/* In a stored history, and next to a gap. */
static void take_cut_calls(const struct reckoning *reckoning, struct slot *slot)
{
    const struct graph_node *node = reckoning->node;
    struct lap lap = {slot->now.calls, slot->now.seconds, .teaches = false};
    if (!node->has_open_calls)
        lap = held_lap(slot);
    else
        slot->body.booked_s = 0;
    lap.teaches &= node->state == NODE_EXACT;
    add_lap(reckoning, slot, slot, &slot->body, lap);
    if (node->has_open_calls) /* the next slice will have that call's whole time */
        slot->body.booked_s = MAX(slot->now.open_s - track_allowance_s(&slot->body), 0);
    if (slot->now.path && !role_waits(slot->role))
        reckoning->slice->grain_s += MIN(slot->body.cost.level, node->covered_s);
}

void laps_take_lead(const struct reckoning *reckoning, struct slot *slot)
{
    if (!slot->leads)
        slot->leads = g_new0(struct track, LEAD_KINDS);
    for (int kind = 0; kind < LEAD_KINDS; kind++) {
        const struct graph_lead *lead = &slot->now.leads[kind];
        slot->leads[kind].has_spikes = true;
        if (lead->seconds > 0 || lead->count > 0)
            add_lap(reckoning, slot, slot->parent, &slot->leads[kind],
                    (struct lap){lead->count, lead->seconds, .teaches = true});
    }
}

void laps_take_body(const struct reckoning *reckoning, struct slot *slot)
{
    const struct graph_node *node = reckoning->node;
    if (slot->role == ROLE_POLL) {
        add_lap(reckoning, slot, slot, &slot->body, counted_lap(slot, reckoning->calls, true));
    } else if (slot->has_children && !node->has_leads) {
        take_between(reckoning, slot);
    } else if (reckoning->is_exact && slot->has_children) {
        take_stretches(reckoning, slot);
    } else if (reckoning->is_exact) {
        add_lap(reckoning, slot, slot, &slot->body, exact_lap(slot));
    } else if (!slot->has_children) {
        take_cut_calls(reckoning, slot);
    }
}
