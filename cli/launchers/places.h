/* Whether the hosts that a launcher is given include another than this. In doubt, they do. */
#ifndef PERFD_CLI_LAUNCHERS_PLACES_H
#define PERFD_CLI_LAUNCHERS_PLACES_H

#include <stdbool.h>

/* "a:2,b". NULL has no hosts. */
bool places_list_leaves(const char *list);

/* A file with a host at the start of each line. One that is missing, or NULL, has none. */
bool places_file_leaves(const char *path);

/* Those of the batch job that the caller is in, if any. */
bool places_allocation_leaves(void);

#endif
