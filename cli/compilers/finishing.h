/* Applies a filter to what the compiler has written, for the hooks that it could not leave out. */
#ifndef PERFD_COMPILERS_FINISHING_H
#define PERFD_COMPILERS_FINISHING_H

#include "lib/base/error.h"
#include "lib/filter/filter.h"

struct finishing {
    struct filter *filter;
    bool has_own_hooks; /* each call of a hook is for the function that it lies in */
    bool should_have_lines;
};

/* Removes the hooks of dropped functions if they are their own, and otherwise marks them for the
 * adapter to pass over. A file with no hooks is left alone. */
bool finishing_apply(const struct finishing *finishing, const char *path, struct error *err);

#endif
