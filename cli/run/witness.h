/* Tells a signal for the whole process group from one for perfctl alone.
 *
 * The first has reached the command already, and mpirun takes a second SIGINT or SIGTERM as an
 * order to abort without cleaning up. The kernel does not say which kind a signal is, so a sleeping
 * process with every signal blocked stays in the group: what went to the group is pending there. */
#ifndef PERFD_CLI_RUN_WITNESS_H
#define PERFD_CLI_RUN_WITNESS_H

#include <stdbool.h>

/* NULL if it cannot be started. It never outlives perfctl. */
struct witness *witness_create(void);
void witness_destroy(struct witness *witness);

/* Whether the group has had this signal since the last time that was asked. Takes up to 10 ms. */
bool witness_saw(struct witness *witness, int number);

#endif
