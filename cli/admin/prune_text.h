/* What `perfctl prune` says. */
#ifndef PERFD_CLI_ADMIN_PRUNE_TEXT_H
#define PERFD_CLI_ADMIN_PRUNE_TEXT_H

#include <jansson.h>
#include <stdbool.h>

void prune_print_text(const json_t *result);

/* False, after saying why, if one of the jobs `ids` has not gone. */
bool prune_has_found_all(const json_t *result, char **ids);

#endif
