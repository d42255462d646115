/* Changing the filter of a running job. */
#ifndef PERFD_CLI_FILTER_FILTER_SET_H
#define PERFD_CLI_FILTER_FILTER_SET_H

#include "cli/base/output.h"

struct filter_change {
    const char *job;  /* an id or a directory; NULL for the latest */
    const char *name; /* of the file, or what else errors and `filter show` are to call the text */
    const char *text; /* NULL clears the filter */
    size_t size;
    const char *ranks; /* NULL for all */
    double timeout_s;  /* 0 for the default */
    bool has_switches; /* the text may have global_start or global_stop */
};

/* Waits for the ranks, prints the outcome on `out` and what went wrong on stderr, and returns the
 * command's exit status. */
int filter_change_apply(const struct filter_change *change, FILE *out, enum output_format format);

#endif
