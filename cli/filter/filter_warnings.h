/* What a valid filter says, but its author probably does not mean. */
#ifndef PERFD_CLI_FILTER_FILTER_WARNINGS_H
#define PERFD_CLI_FILTER_FILTER_WARNINGS_H

#include "cli/base/filter_file.h"

/* Each is "name:line: warning: cause (suggestion)". Of many there are the first few, and then their
 * number. Free them with g_strfreev. */
char **filter_warnings(const struct filter_file *file);

/* Prints them on stderr. */
void filter_warnings_say(const struct filter_file *file);

#endif
