/* What `perfctl anomalies` can show besides its events: heat maps, backtraces and a tree. */
#ifndef PERFD_CLI_ANOMALIES_ANOMALIES_VIEWS_H
#define PERFD_CLI_ANOMALIES_ANOMALIES_VIEWS_H

#include "cli/source/view.h"

bool anomalies_views_prepare(json_t *request, struct error *err);

/* Adds to all their times. */
void anomalies_views_shift(json_t *result, double offset_s);

/* Also draws the pictures. */
bool anomalies_views_complete(json_t *result, const json_t *request, struct error *err);

/* Those that were asked for, and then the events. */
view_printer anomalies_views_print_text;

/* One table: the first of backtraces, tree and map that was asked for. False if none was. */
bool anomalies_views_print_csv(const json_t *result, const json_t *request);

#endif
