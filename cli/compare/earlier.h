/* The runs that `perfctl diff` sets B against. */
#ifndef PERFD_CLI_COMPARE_EARLIER_H
#define PERFD_CLI_COMPARE_EARLIER_H

#include <jansson.h>

#include "lib/base/error.h"

/* Of `--against previous`. */
#define EARLIER_RUNS_MAX 10

struct earlier {
    json_t *runs; /* digests, oldest first; some may have only "source", "job" and "wall_s" */
    json_t *a;    /* the one of them to compare in detail */
};

/* Each is to be cleared, also after a failure. `b` is a digest. */
bool earlier_named(struct earlier *earlier, char **names, const json_t *b, double time_unit_s,
                   struct error *err);
bool earlier_previous(struct earlier *earlier, const json_t *b, struct error *err);

void earlier_clear(struct earlier *earlier);

#endif
