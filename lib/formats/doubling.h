/* An array that gets an element for each value of a file. GArray divides at every addition. */
#ifndef PERFD_FORMATS_DOUBLING_H
#define PERFD_FORMATS_DOUBLING_H

#include <glib.h>
#include <stdint.h>

/* Returns `array`, which starts as NULL, with room for one more than its `count` elements. The room
 * doubles whenever `count` is a power of two. */
static inline void *with_room(void *array, uint32_t count, size_t size)
{
    return count & (count - 1) ? array : g_realloc_n(array, count ? 2 * (size_t)count : 1, size);
}

#endif
