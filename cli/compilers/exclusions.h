/* gcc's lists of functions and files to leave out. It takes an entry as a part of a name, so one is
 * listed only if it is no part of anything that is kept. */
#ifndef PERFD_COMPILERS_EXCLUSIONS_H
#define PERFD_COMPILERS_EXCLUSIONS_H

#include "cli/compilers/survey.h"

#define EXCLUDE_FILES "-finstrument-functions-exclude-file-list="

/* Adds the flags to `command`, which is so far the compiler with the wrapper's other flags. */
void exclusions_add(GPtrArray *command, const struct command_line *line, struct filter *filter);

#endif
