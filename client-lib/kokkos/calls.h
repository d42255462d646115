/* A thread's open kernels, fences and deep copies. */
#ifndef PERFD_KOKKOS_CALLS_H
#define PERFD_KOKKOS_CALLS_H

#include <stdint.h>

uint32_t calls_depth(void);

/* End all but the outer `depth`, whose ends will not come: an exception has left them. */
void calls_abandon(uint32_t depth);

#endif
