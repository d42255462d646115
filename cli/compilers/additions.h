/* The arguments that a wrapper adds to a compiler's. */
#ifndef PERFD_COMPILERS_ADDITIONS_H
#define PERFD_COMPILERS_ADDITIONS_H

#include "cli/base/filter_file.h"
#include "cli/compilers/finishing.h"

struct wishes {
    bool with_system_headers;
    const char *filter_path; /* "" for none */
};

struct plan {
    char **command;
    /* The rest is zero unless a filter is to be applied to what the command writes. */
    struct filter_file *filter;
    struct finishing finishing;
    char **products;
};

/* Fills `plan` for `compiler`, which may be several words, and the user's `arguments`. False when
 * a library of perfd's is missing, or the filter is wrong. Either way, clear the plan. */
bool additions_apply(char *const *compiler, char *const *arguments, const struct wishes *wishes,
                     struct plan *plan, struct error *err);
void plan_clear(struct plan *plan);

#endif
