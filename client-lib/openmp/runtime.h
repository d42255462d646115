/* What the adapter must know of the OpenMP runtime's own code. */
#ifndef PERFD_OPENMP_RUNTIME_H
#define PERFD_OPENMP_RUNTIME_H

#include <stdbool.h>

/* libomp reports the begin of some things whose end it never reports: a single construct of gcc's,
 * and a failed omp_test_lock. Only the function that makes the callback tells them from these. */
enum runtime_function {
    RUNTIME_SINGLE,
    RUNTIME_SET_LOCK,
    RUNTIME_SET_NEST_LOCK,
    RUNTIME_FUNCTION_COUNT
};

/* `inside` is any address in the runtime's code. */
void runtime_init(const void *inside);

bool runtime_is_in(enum runtime_function function, const void *address);

/* `address`, or NULL where the runtime gives one of its own as the place of a construct. */
const void *runtime_site(const void *address);

#endif
