/* From one clock to another, in straight pieces. It never goes back, so events keep their order. */
#ifndef PERFD_CLOCK_TIME_MAP_H
#define PERFD_CLOCK_TIME_MAP_H

#include <glib.h>

#include "lib/clock/fit.h"

struct time_map;

/* With no point it changes nothing. Outside its points, it keeps the difference of the nearest. */
struct time_map *time_map_create(void);
void time_map_destroy(struct time_map *map);

/* A point that is not after the last on both clocks is left out. */
void time_map_add(struct time_map *map, int64_t from_ns, int64_t to_ns);

/* From the child's clock to the parent's, following a drift that changes. `probes` holds one struct
 * clock_probe or more, in the order in which they were made. */
struct time_map *time_map_of_probes(const GArray *probes);

int64_t time_map_apply(const struct time_map *map, int64_t from_ns);

#endif
