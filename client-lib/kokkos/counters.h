/* Names for the counters of sections, events and dual views. A process has a limited number of
 * counters, so a program that makes up names as it goes must not take them all. */
#ifndef PERFD_KOKKOS_COUNTERS_H
#define PERFD_KOKKOS_COUNTERS_H

enum counter_family {
    COUNTERS_OF_SECTIONS,
    COUNTERS_OF_EVENTS,
    COUNTERS_OF_VIEWS,
    COUNTER_FAMILY_COUNT
};

/* `prefix` and `label` joined, or one name for all labels past the limit. The text stays. NULL when
 * there is no memory. */
const char *counter_name(enum counter_family family, const char *prefix, const char *label);

#endif
