/* Making Kokkos load perfd, in front of the tools that the user has named. */
#ifndef PERFD_CLI_ADAPTERS_KOKKOS_H
#define PERFD_CLI_ADAPTERS_KOKKOS_H

#include "lib/base/error.h"

/* Where `command` names tools too, those words are replaced, since Kokkos wants them to agree with
 * the environment. */
bool kokkos_set_up(char ***environment, char **command, struct error *err);

#endif
