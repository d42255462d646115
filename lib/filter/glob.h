/* Shell patterns as fnmatch takes them with no flags, but with no locale, malloc or recursion. */
#ifndef PERFD_FILTER_GLOB_H
#define PERFD_FILTER_GLOB_H

#include <stdint.h>

#include "lib/filter/outcome.h"
#include "lib/filter/utf8.h"

/* Both are valid UTF-8. */
enum outcome glob_try(const char *pattern, struct span name, int64_t *steps);

#endif
