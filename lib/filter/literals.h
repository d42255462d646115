/* The plain text in a pattern. It settles most names before any matcher runs. */
#ifndef PERFD_FILTER_LITERALS_H
#define PERFD_FILTER_LITERALS_H

#include "lib/filter/utf8.h"

enum pattern_shape {
    SHAPE_EXACT,    /* the prefix and no more */
    SHAPE_PREFIX,   /* the prefix, then anything */
    SHAPE_CONTAINS, /* the prefix, anything, the infix, anything */
    SHAPE_OTHER,
};

struct literals {
    enum pattern_shape shape;
    struct span prefix; /* every name that fits begins with it */
    struct span infix;  /* and has this somewhere after it */
};

/* The results lie in `room`, which is as long as the pattern. A regular expression that is not
 * valid is always of SHAPE_OTHER. */
struct literals literals_of_regex(const char *pattern, char *room);
struct literals literals_of_glob(const char *pattern, char *room);

#endif
