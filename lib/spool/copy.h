/* Copying a spool that the daemon may be writing. */
#ifndef PERFD_SPOOL_COPY_H
#define PERFD_SPOOL_COPY_H

#include <glib.h>

#include "lib/base/error.h"

/* The names of its files, each before those that it builds on, so that a copy made in this order
 * refers to nothing that it lacks. ERROR_NOT_FOUND when there is no spool. */
GStrv spool_copy_order(const char *dir, struct error *err);

/* Into the new folder `to`, which is gone again after a failure. */
bool spool_copy(const char *from, const char *to, struct error *err);

#endif
