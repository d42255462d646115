/* The one lock of sections and allocations. Kernels and regions never take it. */
#ifndef PERFD_KOKKOS_LOCK_H
#define PERFD_KOKKOS_LOCK_H

#include <stdbool.h>

/* From here on, a forked child finds it free. */
void lock_init(void);

void lock_take(void);
void lock_release(void);

/* For the program's exit, which may come in a signal handler of the thread that holds it. */
bool lock_take_soon(void);

#endif
