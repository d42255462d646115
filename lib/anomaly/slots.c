#include "lib/anomaly/slots.h"

#include <stdlib.h>

#include "lib/base/compare.h"

/* Past the first, a path needs a share of the slice's time, or to be in MPI. */
#define SLOTS_FOR_ANY 96
#define SLOTS_MAX 256
#define LEAST_SHARE 0.005f
#define UNUSED_SLICES 600
#define FAMILIAR_SLICES 2
#define RECENT 32.0f
#define REGULAR_SHARE 0.08f /* of the calls of the busiest child */

static void clear_slot(void *slot)
{
    g_free(((struct slot *)slot)->leads);
}

GArray *slots_create(void)
{
    GArray *slots = g_array_sized_new(FALSE, FALSE, sizeof(struct slot), 1);
    g_array_set_clear_func(slots, clear_slot);
    return slots;
}

static bool has_room(const GArray *slots, const struct graph_node *node,
                     const struct graph_call *call)
{
    const bool matters =
        call->seconds >= LEAST_SHARE * node->covered_s || call->path->region->kind == WIRE_MPI;
    return slots->len < (matters ? SLOTS_MAX : SLOTS_FOR_ANY);
}

/* True if a slot has left. */
static bool begin_slice(GArray *slots, uint64_t slice)
{
    const guint count = slots->len;
    for (struct slot *slot = slot_at(slots, 0), *end = slot + count; slot < end; slot++) {
        slot->before.open_calls = slot->now.open_calls;
        slot->before.open_s = slot->now.open_s;
        slot->now = (struct graph_call){0};
        slot->inside = (struct inside){0};
    }
    for (guint i = count; slots->len >= SLOTS_FOR_ANY && i-- > 0;)
        if (slice - slot_at(slots, i)->latest_slice > UNUSED_SLICES)
            g_array_remove_index(slots, i);
    return slots->len < count;
}

/* Returns how many of the calls have a slot, and adds up the seconds of the others. */
static uint32_t seat_calls(GArray *slots, const struct graph_node *node, uint64_t slice,
                           float *unseated_s)
{
    uint32_t seated = 0;
    guint at = 0;
    for (const struct graph_call *call = node->calls; call < node->calls + node->call_count;
         call++) {
        while (at < slots->len && slot_at(slots, at)->path != call->path &&
               slot_at(slots, at)->path->id < call->path->id)
            at++;
        if (at == slots->len || slot_at(slots, at)->path != call->path) {
            if (!has_room(slots, node, call)) {
                *unseated_s += call->seconds;
                continue;
            }
            const struct slot slot = {call->path, call_role_of(call->path->region),
                                      .first_slice = slice};
            g_array_insert_val(slots, at, slot);
        }
        slot_at(slots, at++)->now = *call;
        seated++;
    }
    return seated;
}

static int compare_with_slot(const void *path, const void *slot)
{
    const uint32_t a = ((const struct path *)path)->id, b = ((const struct slot *)slot)->path->id;
    return COMPARE(a, b);
}

static struct slot *slot_of(const GArray *slots, const struct path *path)
{
    return path ? bsearch(path, slots->data, slots->len, sizeof(struct slot), compare_with_slot)
                : NULL;
}

static void find_parents(GArray *slots)
{
    struct slot *parent = NULL;
    for (guint i = 0; i < slots->len; i++) {
        struct slot *slot = slot_at(slots, i);
        if (!parent || parent->path != slot->path->parent)
            parent = slot_of(slots, slot->path->parent);
        slot->parent = parent;
    }
}

static inline void tell_parent(struct slot *parent, const struct slot *slot,
                               const struct graph_call *call)
{
    struct inside *inside = &parent->inside;
    if (!parent->has_children)
        parent->body = (struct track){0};
    parent->has_children = true;
    for (int kind = 0; kind < LEAD_KINDS; kind++)
        inside->lead_s += call->leads[kind].seconds;
    if (slot && role_waits(slot->role) && call->is_estimated)
        inside->estimated_wait_s += call->seconds;
    if (slot && slot->role == ROLE_POLL) {
        inside->polls += call->calls;
        return;
    }
    inside->calls += call->calls;
    if (slot && slot->familiar_slices < FAMILIAR_SLICES)
        inside->strange_calls += call->calls;
}

static void tell_parents(GArray *slots)
{
    for (struct slot *slot = slot_at(slots, 0), *end = slot + slots->len; slot < end; slot++)
        if (slot->now.path && slot->parent)
            tell_parent(slot->parent, slot, &slot->now);
}

static void tell_parents_of_unseated(GArray *slots, const struct graph_node *node)
{
    guint at = 0;
    for (const struct graph_call *call = node->calls; call < node->calls + node->call_count;
         call++) {
        while (at < slots->len && slot_at(slots, at)->path->id < call->path->id)
            at++;
        if (at < slots->len && slot_at(slots, at)->path == call->path)
            continue;
        struct slot *parent = slot_of(slots, call->path->parent);
        if (parent)
            tell_parent(parent, NULL, call);
    }
}

/* The code between calls is known only by those calls. */
static void notice_strange_code(struct slot *slot)
{
    const struct inside *inside = &slot->inside;
    const bool is_strange =
        inside->calls > 0 ? inside->strange_calls > inside->calls / 2 : slot->strange_slices > 0;
    slot->strange_slices =
        is_strange && usual_is_known(&slot->body.cost) ? slot->strange_slices + 1 : 0;
    if (slot->parent && !slot->parent->strange_slices && slot->now.calls > 0)
        slot->familiar_slices += slot->familiar_slices < FAMILIAR_SLICES;
}

static void follow(struct slot *slot, uint64_t slice)
{
    const bool is_present = slot->now.path != NULL;
    const uint64_t age = slice - slot->first_slice + 1;
    const float weight = age < (uint64_t)RECENT ? 1 / (float)age : 1 / RECENT;
    slot->slices += is_present;
    slot->latest_slice = is_present ? slice : slot->latest_slice;
    slot->presence += ((float)is_present - slot->presence) / RECENT;
    slot->rate += weight * (slot->now.calls - slot->rate);
    slot->poll_rate += weight * (slot->inside.polls - slot->poll_rate);
    slot->seconds += weight * (slot->now.seconds - slot->seconds);
}

/* The code that a rank cannot reach meanwhile does not become rare by that. */
static bool is_held_up(const GArray *slots)
{
    bool waits = false;
    for (guint i = 0; i < slots->len; i++) {
        const struct slot *slot = slot_at(slots, i);
        if (slot->now.calls > 0)
            return false;
        waits |= role_waits(slot->role) && slot->now.seconds > 0;
    }
    return waits;
}

static void find_rates(GArray *slots, uint64_t slice)
{
    const bool skips_absent = is_held_up(slots);
    struct slot *const first = slot_at(slots, 0), *const end = first + slots->len;
    for (struct slot *slot = first; slot < end; slot++) {
        if (skips_absent && !slot->now.path)
            slot->first_slice++;
        else
            follow(slot, slice);
        notice_strange_code(slot);
        if (slot->parent && slot->leads && !slot_is_rare(slot, slice))
            slot->parent->inside.longest_lead_s =
                MAX(slot->parent->inside.longest_lead_s,
                    MAX(slot->leads[0].cost.level, slot->leads[1].cost.level));
        if (slot->parent && slot->role != ROLE_POLL)
            slot->parent->inside.most_rate = MAX(slot->parent->inside.most_rate, slot->rate);
    }
    for (const struct slot *slot = first; slot < end; slot++) {
        struct inside *inside = slot->parent ? &slot->parent->inside : NULL;
        if (inside && slot->role != ROLE_POLL && slot->presence > 0.5f &&
            slot->rate >= REGULAR_SHARE * inside->most_rate &&
            (inside->least_rate == 0 || slot->rate < inside->least_rate))
            inside->least_rate = slot->rate;
    }
}

float slots_take(GArray *slots, const struct graph_node *node, uint64_t slice)
{
    const bool has_lost_any = begin_slice(slots, slice);
    const guint count = slots->len;
    float unseated_s = 0;
    const uint32_t seated = seat_calls(slots, node, slice, &unseated_s);
    if (has_lost_any || slots->len > count)
        find_parents(slots);
    tell_parents(slots);
    if (seated < node->call_count)
        tell_parents_of_unseated(slots, node);
    find_rates(slots, slice);
    return unseated_s;
}
