/* The source files of a module's functions, read when a filter first asks. Naming's lock guards all
 * of it. */
#ifndef PERFD_COMPILER_SOURCES_H
#define PERFD_COMPILER_SOURCES_H

#include "client-lib/compiler/modules.h"

/* It lives as long as the process. NULL, with a warning, if it is unknown. `symbol` may be NULL. */
const char *sources_path_of(struct hooked_module *module, const struct symbol *symbol);

#endif
