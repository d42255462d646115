/* Memory out of PERFD_MEMORY that can be given back and used again. Takes a lock, so it is not for
 * the hot path. */
#ifndef PERFD_MPI_POOL_H
#define PERFD_MPI_POOL_H

#include <stdbool.h>
#include <stddef.h>

/* Zeroed. NULL, and a warning, when PERFD_MEMORY is used up. */
void *pool_take(size_t bytes);

/* `bytes` is what was asked for. Accepts NULL. */
void pool_give(void *block, size_t bytes);

/* Whether pool_take has ever failed. */
bool pool_exhausted(void);

#endif
