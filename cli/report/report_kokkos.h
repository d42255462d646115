/* What the Kokkos adapter keeps in counters, as tables below a text report. */
#ifndef PERFD_CLI_REPORT_REPORT_KOKKOS_H
#define PERFD_CLI_REPORT_REPORT_KOKKOS_H

#include <jansson.h>

/* Returns a new result with the counters that are left to print, and with Kokkos's build options as
 * one item of the metadata. */
json_t *report_print_kokkos(const json_t *result);

#endif
