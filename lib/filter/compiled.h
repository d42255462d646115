/* A filter with what only this library sees of it. */
#ifndef PERFD_FILTER_COMPILED_H
#define PERFD_FILTER_COMPILED_H

#include "lib/filter/filter.h"
#include "lib/filter/patterns.h"

struct compiled_filter {
    struct filter filter; /* first, so that one pointer is both */
    struct pool pool;
    struct pattern_index index;
    bool has_regex;
    _Atomic int64_t reserve_steps;
    struct workbench *_Atomic workbenches;
};

static inline struct compiled_filter *compiled_of(struct filter *filter)
{
    return (struct compiled_filter *)filter;
}

#endif
