/* Naming the functions of samples for a daemon, which never opens a program's files. */
#ifndef PERFD_CLI_SOURCE_FUNCTIONS_H
#define PERFD_CLI_SOURCE_FUNCTIONS_H

#include "cli/symbols/naming.h"

/* As naming_ask, for a single question. */
json_t *functions_ask(asker *ask, void *context, json_t *request, struct error *err);

struct source;

/* The same of an analysis of `source`, which keeps the names. */
json_t *functions_analyse(struct source *source, const char *analysis, json_t *request,
                          struct error *err);

#endif
