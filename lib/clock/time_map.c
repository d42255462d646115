#include "lib/clock/time_map.h"

#define PROBES_PER_POINT 4
#define PROBES_EACH_SIDE 12                    /* of a point, for its fit */
#define REACH_NS (INT64_C(86400) * 1000000000) /* for which the first and the last drift hold */

struct point {
    int64_t from_ns;
    int64_t to_ns;
};

struct time_map {
    GArray *points;
};

struct time_map *time_map_create(void)
{
    struct time_map *map = g_new(struct time_map, 1);
    map->points = g_array_new(FALSE, FALSE, sizeof(struct point));
    return map;
}

void time_map_destroy(struct time_map *map)
{
    if (map)
        g_array_unref(map->points);
    g_free(map);
}

void time_map_add(struct time_map *map, int64_t from_ns, int64_t to_ns)
{
    GArray *points = map->points;
    const struct point *last =
        points->len ? &g_array_index(points, struct point, points->len - 1) : NULL;
    if (!last || (from_ns > last->from_ns && to_ns > last->to_ns))
        g_array_append_vals(points, &(struct point){from_ns, to_ns}, 1);
}

/* Adds a point `away_ns` from a probe, by the fit of its neighbours that agree with it. */
static void add_fitted(struct time_map *map, const GArray *probes, guint index, int64_t away_ns)
{
    const struct clock_probe *all = &g_array_index(probes, struct clock_probe, 0);
    guint first = index, last = index;
    while (first > 0 && index - first < PROBES_EACH_SIDE &&
           clock_probes_agree(all[first - 1], all[first]))
        first--;
    while (last + 1 < probes->len && last - index < PROBES_EACH_SIDE &&
           clock_probes_agree(all[last], all[last + 1]))
        last++;
    const struct clock_fit fit =
        clock_fit(all + first, last - first + 1, all[index].at_ns + away_ns);
    time_map_add(map, fit.at_ns, fit.at_ns + fit.lead_ns);
}

struct time_map *time_map_of_probes(const GArray *probes)
{
    struct time_map *map = time_map_create();
    add_fitted(map, probes, 0, -REACH_NS);
    for (guint i = 0; i < probes->len; i += PROBES_PER_POINT)
        add_fitted(map, probes, i, 0);
    add_fitted(map, probes, probes->len - 1, 0);
    add_fitted(map, probes, probes->len - 1, REACH_NS);
    return map;
}

int64_t time_map_apply(const struct time_map *map, int64_t from_ns)
{
    guint count = map->points->len;
    if (count == 0)
        return from_ns;
    const struct point *at = &g_array_index(map->points, struct point, 0), *last = at + count - 1;
    for (; count > 1; count -= count / 2)
        at += at[count / 2].from_ns <= from_ns ? count / 2 : 0;
    const int64_t since_ns = from_ns - at->from_ns;
    if (since_ns < 0 || at == last)
        return at->to_ns + since_ns;
    __extension__ const __int128 scaled = (__int128)since_ns * (at[1].to_ns - at->to_ns);
    return at->to_ns + (int64_t)(scaled / (at[1].from_ns - at->from_ns));
}
