/* Chooses and loads the backend for the MPI that a definition belongs to. */
#ifndef PERFD_MPI_BACKENDS_H
#define PERFD_MPI_BACKENDS_H

#include "client-lib/common/objects.h"

/* The wrapper for `entry` that goes on to `next`, a function of `owner`. Where there can be none,
 * warns and returns `next`. */
void *backends_wrap(unsigned entry, void *next, const struct object *owner);

/* Warn if the program's calls of `entry` go to a definition ahead of this library's. */
void backends_check_order(unsigned entry);

#endif
