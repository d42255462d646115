/* The functions that a job's samples fell in, and what to call them.
 *
 * A daemon never opens a program's files, so it knows a site's function only from the option
 * "functions" of a request: [{"function", "signature", "sites": [id]}]. */
#ifndef PERFD_ANALYSIS_CORE_FUNCTIONS_H
#define PERFD_ANALYSIS_CORE_FUNCTIONS_H

#include <jansson.h>

#include "lib/model/job.h"

/* The name that stands for all of CPython's own functions. */
#define FUNCTION_INTERPRETER "(python)"

struct functions {
    uint32_t *of_site;  /* by site id: an index into `names`, for the sites that spots have */
    GPtrArray *names;   /* char *; no two are alike */
    GPtrArray *unnamed; /* struct site: those that someone with the files might name */
};

void functions_init(struct functions *functions, const struct job *job, const json_t *options);
void functions_clear(struct functions *functions);

/* True if the option "ask_names" is set and some are lacking. `result` then needs nothing else than
 * its "unnamed": [{"module", "build_id", "sites": [id], "offsets": [offset]}]. */
bool functions_ask_names(const struct functions *functions, const json_t *options, json_t *result);

#endif
