/* Commands that are families of others, such as `perfctl filter`. Each `argv` begins with the
 * family's name. */
#ifndef PERFD_CLI_BASE_SUBCOMMANDS_H
#define PERFD_CLI_BASE_SUBCOMMANDS_H

#include "cli/base/arguments.h"

/* `table` and `name` may be NULL. */
const struct subcommand *subcommand_named(const struct subcommand *table, const char *name);

/* Runs the one that argv[1] names, or says that there is none. Returns the exit status. */
int subcommands_run(const struct subcommand *table, char **argv);

/* All of a command that does nothing without a subcommand. */
int subcommands_require(const struct usage *usage, char **argv);

#endif
