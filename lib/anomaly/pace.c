#include "lib/anomaly/pace.h"

#include "lib/anomaly/laps.h"

#define STRANGE_SLICES_MAX 30 /* after which such code is the usual one */

struct pace {
    GArray *slots;
    uint64_t graphs;
    uint64_t slices; /* with figures */
    bool was_exact;
};

/* Of the slice at hand. */
struct sums {
    struct pace *pace;
    const struct graph_node *node;
    struct pace_slice *slice;
    struct reckoning reckoning;
    float all_s, known_s, heaviest_s;
};

struct pace *pace_create(void)
{
    struct pace *pace = g_new(struct pace, 1);
    *pace = (struct pace){slots_create(), .graphs = HINDSIGHT};
    return pace;
}

void pace_destroy(struct pace *pace)
{
    g_array_unref(pace->slots);
    g_free(pace);
}

static void note_slot(struct sums *sums, const struct slot *slot)
{
    const uint64_t slices = sums->pace->slices;
    const bool is_known = usual_is_known(&slot->body.cost) && !slot->strange_slices;
    sums->known_s += is_known ? slot->now.seconds : 0;
    sums->slice->is_novel |=
        slot->now.path && (slot_is_rare(slot, slices) || slot->slices < USUAL_FIRST);
    if (role_waits(slot->role))
        return;
    sums->slice->polls |= slot->inside.polls > slot->inside.calls;
    const bool is_under_way = slot->now.calls + slot->inside.calls == 0 && slot->body.booked_s == 0;
    if (!is_known || slot_is_occasional(slot, slices))
        sums->slice->unusual_s += slot->now.seconds;
    else if (is_under_way)
        sums->slice->under_way_s += slot->now.seconds;
    sums->slice->busy_s += slot->seconds;
    if (slot->seconds > sums->heaviest_s) {
        sums->heaviest_s = slot->seconds;
        sums->slice->kind = slot->path->id;
        sums->slice->works_between = slot->has_children;
    }
}

static void forget_costs(struct slot *slot)
{
    slot->predates_phase = false;
    slot->body = (struct track){0};
    g_clear_pointer(&slot->leads, g_free);
}

static void take_slot(struct sums *sums, struct slot *slot)
{
    sums->all_s += slot->now.seconds;
    if (slot->role == ROLE_IDLE)
        return;
    if (slot->predates_phase && !slot_is_rare(slot, sums->pace->slices))
        forget_costs(slot);
    note_slot(sums, slot);
    if (slot->strange_slices > STRANGE_SLICES_MAX)
        slot->body = (struct track){0};
    if (slot->strange_slices)
        slot->pending_s = slot->body.booked_s = 0;
    else
        laps_take_body(&sums->reckoning, slot);
    if (sums->reckoning.is_exact && sums->node->has_leads && slot->parent &&
        slot->parent->role != ROLE_IDLE)
        laps_take_lead(&sums->reckoning, slot);
}

static void share_among_threads(struct pace_slice *slice, float threads)
{
    float *const seconds[] = {&slice->lost_s,  &slice->between_s,   &slice->usual_s,
                              &slice->doubt_s, &slice->grain_s,     &slice->unusual_s,
                              &slice->busy_s,  &slice->under_way_s, &slice->slack_s};
    for (size_t i = 0; i < G_N_ELEMENTS(seconds); i++)
        *seconds[i] /= threads;
}

static void take_figures(struct sums *sums)
{
    struct pace *pace = sums->pace;
    sums->all_s = sums->slice->unusual_s = slots_take(pace->slots, sums->node, ++pace->slices);
    sums->reckoning.slices = pace->slices;
    for (guint i = 0; i < pace->slots->len; i++)
        if (slot_at(pace->slots, i)->role != ROLE_POLL)
            sums->reckoning.calls += slot_at(pace->slots, i)->now.calls;
    for (guint i = 0; i < pace->slots->len; i++)
        take_slot(sums, slot_at(pace->slots, i));
    sums->slice->is_judged =
        sums->known_s > 0 && sums->known_s >= MIN(sums->all_s, sums->node->covered_s) / 2;
    if (sums->all_s > 1.5f * sums->node->covered_s && sums->node->covered_s > 0)
        share_among_threads(sums->slice, sums->all_s / sums->node->covered_s);
}

void pace_take(struct pace *pace, const struct graph_node *node, bool follows,
               struct pace_slice *slice)
{
    const bool has_open_calls = node_has_figures(node) && node->has_open_calls;
    const bool is_exact = follows && pace->was_exact && has_open_calls && node->state == NODE_EXACT;
    struct sums sums = {pace, node, slice,
                        .reckoning = {node, slice, ++pace->graphs, .is_exact = is_exact}};
    *slice = (struct pace_slice){.kind = NO_INDEX};
    pace->was_exact = has_open_calls;
    for (guint i = 0; i < pace->slots->len; i++) {
        struct slot *slot = slot_at(pace->slots, i);
        *track_lap(&slot->body, pace->graphs) = (struct lap){0};
        for (int kind = 0; slot->leads && kind < LEAD_KINDS; kind++)
            *track_lap(&slot->leads[kind], pace->graphs) = (struct lap){0};
    }
    if (node_has_figures(node))
        take_figures(&sums);
}

static float lost_by(const struct pace *pace, struct track *track)
{
    return track_lap(track, pace->graphs - HINDSIGHT)->lost_s;
}

void pace_explain(struct pace *pace, struct finding *finding)
{
    g_autofree float *lost_s = g_new0(float, pace->slots->len + 1);
    for (guint i = 0; i < pace->slots->len; i++) {
        struct slot *slot = slot_at(pace->slots, i);
        lost_s[i] += lost_by(pace, &slot->body);
        for (int kind = 0; slot->parent && slot->leads && kind < LEAD_KINDS; kind++)
            lost_s[slot->parent - slot_at(pace->slots, 0)] += lost_by(pace, &slot->leads[kind]);
    }
    float most_s = 0;
    for (guint i = 0; i < pace->slots->len; i++) {
        const struct slot *slot = slot_at(pace->slots, i);
        struct excess *excess = role_waits(slot->role) ? &finding->waiting : &finding->own;
        if (lost_s[i] > 0)
            path_shares_add(excess->paths, CELL_PATHS,
                            (struct path_share){slot->path->id, lost_s[i]});
        if (!role_waits(slot->role) && lost_s[i] > most_s) {
            most_s = lost_s[i];
            finding->cause = slot->role == ROLE_IO ? CAUSE_IO : CAUSE_WORK;
        }
    }
}

void pace_learn(struct pace *pace, bool of_work, bool of_waits)
{
    for (guint i = 0; i < pace->slots->len; i++) {
        struct slot *slot = slot_at(pace->slots, i);
        if (role_waits(slot->role) ? of_waits : of_work)
            track_learn(&slot->body, pace->graphs - HINDSIGHT);
        for (int kind = 0; of_work && slot->leads && kind < LEAD_KINDS; kind++)
            track_learn(&slot->leads[kind], pace->graphs - HINDSIGHT);
    }
}

/* A path that has only just appeared belongs to the new phase. */
void pace_restart(struct pace *pace)
{
    for (guint i = 0; i < pace->slots->len; i++) {
        struct slot *slot = slot_at(pace->slots, i);
        slot->familiar_slices = 0;
        if (slot_is_rare(slot, pace->slices))
            slot->predates_phase = true;
        else if (slot->has_children || pace->slices - slot->first_slice > HINDSIGHT)
            forget_costs(slot);
    }
}
