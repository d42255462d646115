/* The kinds of region as filters, JSON and the store spell them. WIRE_TEXT has no name. */
#ifndef PERFD_SCHEMA_KIND_NAMES_H
#define PERFD_SCHEMA_KIND_NAMES_H

#include "schema/wire.h"

static const char *const kind_names[WIRE_KIND_COUNT] = {
    [WIRE_ROOT] = "root",
    [WIRE_REGION] = "region",
    [WIRE_MPI] = "mpi",
    [WIRE_FUNCTION] = "function",
    [WIRE_PYTHON] = "python",
    [WIRE_LIBRARY] = "library",
    [WIRE_OPENMP] = "openmp",
    [WIRE_PARALLEL_FOR] = "parallel_for",
    [WIRE_PARALLEL_REDUCE] = "parallel_reduce",
    [WIRE_PARALLEL_SCAN] = "parallel_scan",
    [WIRE_DEEP_COPY] = "deep_copy",
    [WIRE_FENCE] = "fence",
};

#endif
