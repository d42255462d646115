/* The lines of `perfctl status` about a daemon's parent and children. */
#ifndef PERFD_CLI_ADMIN_STATUS_TREE_H
#define PERFD_CLI_ADMIN_STATUS_TREE_H

#include <jansson.h>

void status_print_tree(const json_t *status);

#endif
