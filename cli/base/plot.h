/* Pictures of results, drawn by the helper in cli/draw. */
#ifndef PERFD_CLI_BASE_PLOT_H
#define PERFD_CLI_BASE_PLOT_H

#include <jansson.h>

#include "lib/base/error.h"

/* Whether each of `paths` names a format by its ending, and can be drawn here. */
bool plot_check(char **paths, struct error *err);

/* Draws `chart`, a row of cli/draw/main.c, into each file. */
bool plot_write(const char *chart, const json_t *result, char **paths, struct error *err);

#endif
