/* For sorting: negative, 0 or positive, with no overflow. */
#ifndef PERFD_BASE_COMPARE_H
#define PERFD_BASE_COMPARE_H

#include <stdint.h>

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Of an array's elements. Ranks that are sorted as uint32_t have NO_RANK last. */
static inline int compare_uint32(const void *a, const void *b)
{
    return COMPARE(*(const uint32_t *)a, *(const uint32_t *)b);
}

static inline int compare_double(const void *a, const void *b)
{
    return COMPARE(*(const double *)a, *(const double *)b);
}

#endif
