/* Dying of a signal as the default action would, with the last report sent first. */
#ifndef PERFD_PROCESS_DEATH_H
#define PERFD_PROCESS_DEATH_H

#include <signal.h>
#include <stdbool.h>

void death_init(void);

/* The handler. It needs SA_SIGINFO, and all signals blocked. */
void death_by_signal(int number, siginfo_t *info, void *context);

/* Such a child has handlers of its own, but its parent's memory. */
bool is_vfork_child(void);

#endif
