/* Fetching what comparisons need of a SOURCE. */
#ifndef PERFD_CLI_COMPARE_DIGEST_H
#define PERFD_CLI_COMPARE_DIGEST_H

#include <jansson.h>

#include "lib/base/error.h"

/* A digest as for lib/analysis/compare/lineup.h; `name` is as for source_open. Fails for a source
 * that has no times. `time_unit_s` is for a file that states none, and may be 0. */
json_t *digest_fetch(const char *name, double time_unit_s, struct error *err);

/* An array of them, in which a run that is named twice counts once. */
json_t *digests_fetch(char **names, double time_unit_s, struct error *err);

/* Whether both are of one run, under whatever names. */
bool digests_are_one_run(const json_t *a, const json_t *b);

#endif
