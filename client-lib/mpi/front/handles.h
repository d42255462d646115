/* What only the loader can do with a loaded object. */
#ifndef PERFD_MPI_HANDLES_H
#define PERFD_MPI_HANDLES_H

#include "client-lib/common/objects.h"

/* A dlopen handle, which keeps the object loaded; or NULL. */
void *object_hold(const struct object *object);

/* Look `name` up in the object and in those that it depends on. */
void *object_symbol(const struct object *object, const char *name);

#endif
