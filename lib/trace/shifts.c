/* A shift is a function of the corrected time, so a message bounds the difference of two shifts at
 * one instant. That is within a step of its send: if the bound holds at the four points around, it
 * holds between them. The bounds at a point are solved by Bellman and Ford's relaxation. */
#include "lib/trace/shifts.h"

#define STEPS_HELD 8
#define ROUNDING_NS 4

/* The messages from one host to another that were sent in one step. */
struct route {
    uint64_t hosts; /* the sender above the receiver */
    int64_t quickest_ns;
    uint64_t messages;
    bool is_broken;
};

struct shifts {
    struct time_map *const *maps;
    uint32_t hosts;
    int64_t *shift_ns; /* at the latest point */
    int64_t *trial_ns;
    GHashTable *steps[STEPS_HELD]; /* sets of struct route, in a ring */
    int64_t point;                 /* the next to be solved; step N follows point N */
    int64_t last_step;             /* that has a message */
    bool has_begun;                /* an earlier point had a bound */
    uint64_t broken;
};

struct shifts *shifts_create(struct time_map *const *maps, uint32_t hosts)
{
    struct shifts *shifts = g_new(struct shifts, 1);
    *shifts = (struct shifts){maps, hosts, g_new0(int64_t, hosts), g_new(int64_t, hosts),
                              .last_step = -STEPS_HELD};
    for (int i = 0; i < STEPS_HELD; i++)
        shifts->steps[i] = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    return shifts;
}

static GHashTable *step_at(const struct shifts *shifts, int64_t step)
{
    return shifts->steps[(uint64_t)step % STEPS_HELD];
}

static GPtrArray *routes_around(const struct shifts *shifts)
{
    GPtrArray *routes = g_ptr_array_new();
    for (int64_t step = shifts->point - 2; step <= shifts->point + 1; step++) {
        GHashTableIter at;
        g_hash_table_iter_init(&at, step_at(shifts, step));
        for (void *route; g_hash_table_iter_next(&at, &route, NULL);)
            g_ptr_array_add(routes, route);
    }
    return routes;
}

static int64_t lack_ns(const struct route *route, const int64_t *shift_ns)
{
    return shift_ns[route->hosts >> 32] - shift_ns[(uint32_t)route->hosts] - route->quickest_ns +
           ROUNDING_NS;
}

/* Delays receivers or hastens senders, until no route lacks anything. */
static bool relax(struct shifts *shifts, const GPtrArray *routes, bool delays)
{
    memcpy(shifts->trial_ns, shifts->shift_ns, shifts->hosts * sizeof(int64_t));
    for (uint32_t round = 0; round <= shifts->hosts; round++) {
        bool has_moved = false;
        for (guint i = 0; i < routes->len; i++) {
            const struct route *route = routes->pdata[i];
            const int64_t lack = MAX(lack_ns(route, shifts->trial_ns), 0);
            int64_t *moved = &shifts->trial_ns[(uint32_t)(route->hosts >> (delays ? 0 : 32))];
            *moved += delays ? lack : -lack;
            has_moved |= lack > 0;
            if (ABS(*moved) > SHIFT_MAX_NS)
                return false;
        }
        if (!has_moved)
            return true;
    }
    return false;
}

/* The direction that keeps the hosts, taken together, near their fitted clocks comes first. */
static bool solve(struct shifts *shifts, const GPtrArray *routes)
{
    int64_t sum_ns = 0;
    for (uint32_t host = 0; host < shifts->hosts; host++)
        sum_ns += shifts->shift_ns[host];
    return relax(shifts, routes, sum_ns <= 0) || relax(shifts, routes, sum_ns > 0);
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

static void count_broken(struct shifts *shifts, const GPtrArray *routes)
{
    for (guint i = 0; i < routes->len; i++) {
        struct route *route = routes->pdata[i];
        if (route->is_broken || lack_ns(route, shifts->shift_ns) <= ROUNDING_NS)
            continue;
        route->is_broken = true;
        shifts->broken += route->messages;
    }
}

static void solve_before(struct shifts *shifts, int64_t end)
{
    for (; shifts->point < end && shifts->point <= shifts->last_step + 2; shifts->point++) {
        g_autoptr(GPtrArray) routes = routes_around(shifts);
        if (solve(shifts, routes))
            take_trial(shifts);
        else
            count_broken(shifts, routes);
        shifts->has_begun |= routes->len > 0;
        g_hash_table_remove_all(step_at(shifts, shifts->point - 2));
    }
}

void shifts_add(struct shifts *shifts, uint32_t sender, int64_t sent_ns, uint32_t receiver,
                int64_t received_ns)
{
    const int64_t first_open = MAX(sent_ns, received_ns) / SHIFT_STEP_NS - 2;
    solve_before(shifts, first_open);
    shifts->point = shifts->last_step < 0 ? first_open : MAX(shifts->point, first_open);
    const int64_t step = sent_ns / SHIFT_STEP_NS;
    const struct route like = {(uint64_t)sender << 32 | receiver, INT64_MAX, 0, false};
    struct route *route = g_hash_table_lookup(step_at(shifts, step), &like);
    if (!route)
        g_hash_table_add(step_at(shifts, step), route = g_memdup2(&like, sizeof like));
    route->quickest_ns = MIN(route->quickest_ns, received_ns - sent_ns);
    route->messages++;
    shifts->last_step = MAX(shifts->last_step, step);
}

uint64_t shifts_finish(struct shifts *shifts)
{
    solve_before(shifts, INT64_MAX);
    const uint64_t broken = shifts->broken;
    for (int i = 0; i < STEPS_HELD; i++)
        g_hash_table_unref(shifts->steps[i]);
    g_free(shifts->shift_ns);
    g_free(shifts->trial_ns);
    g_free(shifts);
    return broken;
}
