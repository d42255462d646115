/* A shift is a function of the corrected time, so a message bounds the difference of two shifts at
 * one instant. That is within a step of its send: if the bound holds at the four points around, it
 * holds between them. The bounds at a point are solved by Bellman and Ford's relaxation.
 * A collective's bounds hold at its latest beginning, which is known only once that call has ended.
 */
#include "lib/trace/shifts.h"

#include "lib/base/hash.h"

#define STEPS_OPEN (SHIFT_PATIENCE_NS / SHIFT_STEP_NS + 4)
#define STEPS_HELD 256
#define ROUNDING_NS 4

/* The messages from one host to another that were sent in one step. */
struct route {
    uint64_t hosts; /* the sender above the receiver */
    int64_t quickest_ns;
    uint64_t messages;
    bool is_broken;
};

struct collective {
    GArray *chain;
    bool is_broken;
};

struct step {
    GHashTable *routes;
    GArray *collectives;
};

/* Of the steps around a point. */
struct bounds {
    GPtrArray *routes, *collectives;
};

struct shifts {
    struct time_map *const *maps;
    uint32_t hosts;
    int64_t *shift_ns; /* at the latest point */
    int64_t *trial_ns;
    struct step steps[STEPS_HELD]; /* a ring */
    int64_t point;                 /* the next to be solved; step N follows point N */
    int64_t last_step;             /* that has a bound */
    bool has_begun;                /* an earlier point had a bound */
    uint64_t broken;
};

static void clear_collective(void *collective)
{
    g_array_unref(((struct collective *)collective)->chain);
}

struct shifts *shifts_create(struct time_map *const *maps, uint32_t hosts)
{
    struct shifts *shifts = g_new(struct shifts, 1);
    *shifts = (struct shifts){maps,
                              hosts,
                              g_new0(int64_t, hosts),
                              g_new(int64_t, hosts),
                              .point = -STEPS_OPEN,
                              .last_step = -STEPS_HELD};
    for (struct step *step = shifts->steps; step < shifts->steps + STEPS_HELD; step++) {
        step->routes = g_hash_table_new_full(hash_wide, g_int64_equal, g_free, NULL);
        step->collectives = g_array_new(FALSE, FALSE, sizeof(struct collective));
        g_array_set_clear_func(step->collectives, clear_collective);
    }
    return shifts;
}

static struct step *step_at(struct shifts *shifts, int64_t step)
{
    return &shifts->steps[(uint64_t)step % STEPS_HELD];
}

static void add_bounds(struct bounds *bounds, const struct step *step)
{
    GHashTableIter at;
    g_hash_table_iter_init(&at, step->routes);
    for (void *route; g_hash_table_iter_next(&at, &route, NULL);)
        g_ptr_array_add(bounds->routes, route);
    for (guint i = 0; i < step->collectives->len; i++)
        g_ptr_array_add(bounds->collectives,
                        &g_array_index(step->collectives, struct collective, i));
}

static int64_t lack_ns(const struct route *route, const int64_t *shift_ns)
{
    return shift_ns[route->hosts >> 32] - shift_ns[(uint32_t)route->hosts] - route->quickest_ns +
           ROUNDING_NS;
}

static bool relax_once(const struct bounds *bounds, int64_t *shift_ns, bool delays)
{
    bool has_moved = false;
    for (guint i = 0; i < bounds->routes->len; i++) {
        const struct route *route = bounds->routes->pdata[i];
        const int64_t lack = MAX(lack_ns(route, shift_ns), 0);
        shift_ns[(uint32_t)(route->hosts >> (delays ? 0 : 32))] += delays ? lack : -lack;
        has_moved |= lack > 0;
    }
    for (guint i = 0; i < bounds->collectives->len; i++) {
        const struct collective *collective = bounds->collectives->pdata[i];
        has_moved |= chain_relax(collective->chain, shift_ns, ROUNDING_NS, delays);
    }
    return has_moved;
}

/* Delays receivers or hastens senders, until no bound lacks anything. */
static bool relax(struct shifts *shifts, const struct bounds *bounds, bool delays)
{
    memcpy(shifts->trial_ns, shifts->shift_ns, shifts->hosts * sizeof(int64_t));
    for (uint32_t round = 0; round <= shifts->hosts; round++) {
        if (!relax_once(bounds, shifts->trial_ns, delays))
            return true;
        for (uint32_t host = 0; host < shifts->hosts; host++)
            if (ABS(shifts->trial_ns[host]) > SHIFT_MAX_NS)
                return false;
    }
    return false;
}

/* The direction that keeps the hosts, taken together, near their fitted clocks comes first. */
static bool solve(struct shifts *shifts, const struct bounds *bounds)
{
    int64_t sum_ns = 0;
    for (uint32_t host = 0; host < shifts->hosts; host++)
        sum_ns += shifts->shift_ns[host];
    return relax(shifts, bounds, sum_ns <= 0) || relax(shifts, bounds, sum_ns > 0);
}

static void take_trial(struct shifts *shifts)
{
    const int64_t at_ns = shifts->point * SHIFT_STEP_NS, before_ns = at_ns - SHIFT_STEP_NS;
    for (uint32_t host = 0; host < shifts->hosts; host++) {
        if (shifts->trial_ns[host] == shifts->shift_ns[host])
            continue;
        if (shifts->has_begun)
            time_map_add(shifts->maps[host], before_ns - shifts->shift_ns[host], before_ns);
        shifts->shift_ns[host] = shifts->trial_ns[host];
        time_map_add(shifts->maps[host], at_ns - shifts->shift_ns[host], at_ns);
    }
}

static void count_broken(struct shifts *shifts, const struct bounds *bounds)
{
    for (guint i = 0; i < bounds->routes->len; i++) {
        struct route *route = bounds->routes->pdata[i];
        if (route->is_broken || lack_ns(route, shifts->shift_ns) <= ROUNDING_NS)
            continue;
        route->is_broken = true;
        shifts->broken += route->messages;
    }
    for (guint i = 0; i < bounds->collectives->len; i++) {
        struct collective *collective = bounds->collectives->pdata[i];
        if (collective->is_broken || !chain_lack_ns(collective->chain, shifts->shift_ns))
            continue;
        collective->is_broken = true;
        shifts->broken++;
    }
}

static void solve_point(struct shifts *shifts)
{
    g_autoptr(GPtrArray) routes = g_ptr_array_new(), collectives = g_ptr_array_new();
    struct bounds bounds = {routes, collectives};
    for (int64_t step = shifts->point - 2; step <= shifts->point + 1; step++)
        add_bounds(&bounds, step_at(shifts, step));
    if (solve(shifts, &bounds))
        take_trial(shifts);
    else
        count_broken(shifts, &bounds);
    shifts->has_begun |= routes->len || collectives->len;
    g_hash_table_remove_all(step_at(shifts, shifts->point - 2)->routes);
    g_array_set_size(step_at(shifts, shifts->point - 2)->collectives, 0);
}

static void solve_before(struct shifts *shifts, int64_t end)
{
    for (; shifts->point < end && shifts->point <= shifts->last_step + 2; shifts->point++)
        solve_point(shifts);
}

/* For a bound at that time. The points that no later bound can reach are solved. */
static struct step *open_step(struct shifts *shifts, int64_t time_ns)
{
    const int64_t step = time_ns / SHIFT_STEP_NS;
    solve_before(shifts, step - STEPS_OPEN);
    shifts->point = MAX(shifts->point, step - STEPS_OPEN);
    shifts->last_step = MAX(shifts->last_step, step);
    return step_at(shifts, step);
}

void shifts_add(struct shifts *shifts, uint32_t sender, int64_t sent_ns, uint32_t receiver,
                int64_t received_ns)
{
    GHashTable *routes = open_step(shifts, sent_ns)->routes;
    const struct route like = {(uint64_t)sender << 32 | receiver, INT64_MAX, 0, false};
    struct route *route = g_hash_table_lookup(routes, &like);
    if (!route)
        g_hash_table_add(routes, route = g_memdup2(&like, sizeof like));
    route->quickest_ns = MIN(route->quickest_ns, received_ns - sent_ns);
    route->messages++;
}

/* The ends of a scan follow different beginnings, so its chain may belong to several steps. */
void shifts_add_collective(struct shifts *shifts, const GArray *marks)
{
    g_autoptr(GArray) chain = g_array_new(FALSE, FALSE, sizeof(struct chain_mark));
    int64_t begun_ns = -SHIFT_REACH_NS, added_step = -1;
    bool is_far_too_early = false;
    for (guint i = 0; i < marks->len; i++) {
        const struct chain_mark mark = g_array_index(marks, struct chain_mark, i);
        if (mark.is_end && ABS(mark.time_ns - begun_ns) >= SHIFT_REACH_NS) {
            is_far_too_early |= mark.time_ns < begun_ns;
            continue;
        }
        chain_append(chain, mark);
        if (!mark.is_end) {
            begun_ns = MAX(begun_ns, mark.time_ns);
        } else if (begun_ns / SHIFT_STEP_NS > added_step) {
            const struct collective collective = {g_array_ref(chain), false};
            g_array_append_val(open_step(shifts, begun_ns)->collectives, collective);
            added_step = begun_ns / SHIFT_STEP_NS;
        }
    }
    shifts->broken += is_far_too_early;
}

uint64_t shifts_finish(struct shifts *shifts)
{
    solve_before(shifts, INT64_MAX);
    const uint64_t broken = shifts->broken;
    for (int i = 0; i < STEPS_HELD; i++) {
        g_hash_table_unref(shifts->steps[i].routes);
        g_array_unref(shifts->steps[i].collectives);
    }
    g_free(shifts->shift_ns);
    g_free(shifts->trial_ns);
    g_free(shifts);
    return broken;
}
