/* Where the rest of perfd is, found from perfctl's own place so that an installation can be moved.
 */
#ifndef PERFD_CLI_BASE_INSTALLATION_H
#define PERFD_CLI_BASE_INSTALLATION_H

#include "lib/base/error.h"

/* The absolute path of a program, library or header; free it with g_free. NULL when it is missing.
 */
char *installation_program(const char *name, struct error *err);
char *installation_library(const char *name, struct error *err);
char *installation_header(const char *name, struct error *err);

#endif
