/* Where a wrapper is told of a filter. */
#ifndef PERFD_COMPILERS_FILTER_OPTION_H
#define PERFD_COMPILERS_FILTER_OPTION_H

#include "lib/base/error.h"

#define FILTER_OPTION "--instrument-filter"

/* Removes the option from `words`, and sets `*path` to point at its value. False for one with no
 * value, or if `*path` already names another file. */
bool filter_option_take(char **words, const char **path, struct error *err);

/* The filter that the environment names, or ""; NULL on an error. Free it with g_free. */
char *filter_option_inherited(struct error *err);

#endif
