/* A program that `perfctl run` starts beside the job. It shares no input, output or signal with
 * the job, and nobody waits for it. */
#ifndef PERFD_CLI_RUN_RUN_ERRAND_H
#define PERFD_CLI_RUN_RUN_ERRAND_H

#include <stdbool.h>
#include <sys/types.h>

#include "lib/base/error.h"

struct errand_order {
    char **argv;
    char **environment; /* or NULL for perfctl's */
    const char *input;
    const char *log; /* the file to which its output is added */
};

/* Returns its pid, or 0. */
pid_t errand_start(const struct errand_order *order, struct error *err);

/* If it has, `pid` becomes 0, and `has_failed` says how. False for 0. */
bool errand_has_ended(pid_t *pid, bool *has_failed);

#endif
