/* A signal stack for the first thread, so that the last report is sent even when that thread
 * overflows its own. The program is told that there is none, and may replace it. */
#ifndef PERFD_PROCESS_SPARE_STACK_H
#define PERFD_PROCESS_SPARE_STACK_H

void spare_stack_install(void);

#endif
