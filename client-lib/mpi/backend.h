/* The seam between libperfd-mpi, which knows no mpi.h, and a backend, which is compiled for one.
 *
 * An entry is an exported symbol. The first FUNCTION_COUNT entries are the C functions, in the
 * order of their names; the Fortran names follow. */
#ifndef PERFD_MPI_BACKEND_H
#define PERFD_MPI_BACKEND_H

#include <stdbool.h>

#include "client-lib/mpi/entries.generated.h"

#define BACKEND_SYMBOL "perfd_mpi_backend"

struct backend {
    /* Start to use the MPI behind this dlopen handle. False if it lacks something. */
    bool (*attach)(void *library);

    /* The wrapper for `entry`, which will call `next`. NULL if there is none for this MPI. */
    void *(*wrap)(unsigned entry, void *next);

    /* The wrapper for a C function's PMPI_ name, or NULL. */
    void *(*wrap_profiling)(unsigned function);
};

#endif
