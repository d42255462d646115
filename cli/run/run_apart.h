/* Work after the end of a `perfctl run`, in a process of its own: whatever befalls it, the exit
 * status stays the command's. */
#ifndef PERFD_CLI_RUN_RUN_APART_H
#define PERFD_CLI_RUN_RUN_APART_H

#include "cli/run/run_child.h"

/* Returns what `work` does, from 0 to 125, or -1 if it did not come to its end. A signal that would
 * end a program ends only the work. */
int run_apart(const struct child *child, int (*work)(const void *context), const void *context);

#endif
