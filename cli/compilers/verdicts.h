/* What a filter settles when a program is built. A function is dropped only if none of its calls
 * is recorded, and no other rule needs to see them. */
#ifndef PERFD_COMPILERS_VERDICTS_H
#define PERFD_COMPILERS_VERDICTS_H

#include <glib.h>

#include "lib/filter/filter.h"

struct candidate {
    const char *mangled;
    const char *file; /* absolute; NULL passes the file rules */
    const char *unit; /* the name of the compiled file if the function may be static, else NULL */
    bool is_dropped;  /* the answer */
};

/* `candidates` holds pointers to all that are known of one object or program. */
void verdicts_give(struct filter *filter, const GPtrArray *candidates);

/* Whether the file rules drop all that is defined in the file at this absolute path. */
bool verdicts_drop_file(struct filter *filter, const char *path);

#endif
