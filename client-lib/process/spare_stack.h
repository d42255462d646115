/* A signal stack for the first thread, so that the last report is sent even when that thread
 * overflows its own. The program is told that there is none, and may replace it. */
#ifndef PERFD_PROCESS_SPARE_STACK_H
#define PERFD_PROCESS_SPARE_STACK_H

#include <stddef.h>

void spare_stack_install(void);

/* Tells signals.c of a signal stack that the program has set. */
void signals_note_stack(size_t size);

#endif
