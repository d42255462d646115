/* The daemon does not read the user's files, so its results give call sites as module and offset.
 */
#ifndef PERFD_CLI_SYMBOLS_SITES_H
#define PERFD_CLI_SYMBOLS_SITES_H

#include <jansson.h>

/* Fill in the function, file and line of each "site" that has none. `result` may be NULL. */
void sites_name(json_t *result);

struct symbols;

/* The same, from files that may be open already. */
void sites_name_from(json_t *value, struct symbols *symbols);

#endif
