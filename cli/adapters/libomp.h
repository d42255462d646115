/* LLVM's OpenMP runtime, which `perfctl run --openmp` puts in place of gcc's. */
#ifndef PERFD_CLI_ADAPTERS_LIBOMP_H
#define PERFD_CLI_ADAPTERS_LIBOMP_H

#include "lib/base/error.h"

#define OPENMP_ADAPTER "libperfd-openmp.so.0"

/* The absolute path of $PERFD_LIBOMP, or else of the libomp that the loader finds; free it with
 * g_free. NULL when it, or the adapter that would listen to it, is missing or unfit. */
char *libomp_find(struct error *err);

#endif
