/* Sections need not nest, so they stay out of the call tree: each run is a counter's sample. */
#ifndef PERFD_KOKKOS_SECTIONS_H
#define PERFD_KOKKOS_SECTIONS_H

/* After lock_init. */
void sections_init(void);

/* Stop those that still run. The program's exit does so too. */
void sections_finish(void);

#endif
