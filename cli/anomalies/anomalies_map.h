/* The heat maps of a result of "anomalies". */
#ifndef PERFD_CLI_ANOMALIES_ANOMALIES_MAP_H
#define PERFD_CLI_ANOMALIES_ANOMALIES_MAP_H

#include "cli/source/view.h"
#include "lib/base/units.h"

view_printer anomalies_map_print_text;
view_printer anomalies_map_print_csv;

/* A map of at most so many rows and columns. */
json_t *anomalies_map_coarsen(json_t *map, size_t rows_max, size_t columns_max);

/* "3", "0-63". */
struct word anomalies_map_row_label(const json_t *row);

bool anomalies_map_draw(const json_t *result, char **paths, struct error *err);

#endif
