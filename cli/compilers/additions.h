/* The arguments that a wrapper adds to a compiler's. */
#ifndef PERFD_COMPILERS_ADDITIONS_H
#define PERFD_COMPILERS_ADDITIONS_H

#include <stdbool.h>

#include "lib/base/error.h"

/* The whole command for `compiler`, which may be several words, and the user's `arguments`.
 * Free it with g_strfreev. NULL, with `err` filled, when a library of perfd's is missing. */
char **additions_apply(char *const *compiler, char *const *arguments, bool with_system_headers,
                       struct error *err);

#endif
