/* Naming the functions of samples for a daemon, which never opens a program's files. */
#ifndef PERFD_CLI_FUNCTIONS_H
#define PERFD_CLI_FUNCTIONS_H

#include <jansson.h>

#include "lib/base/error.h"

typedef json_t *asker(void *context, json_t *request, struct error *err);

/* The answer to `request`, asked again with names for as long as it has "unnamed" sites. */
json_t *functions_ask(asker *ask, void *context, json_t *request, struct error *err);

struct source;

/* The same of an analysis of `source`. */
json_t *functions_analyse(struct source *source, const char *analysis, json_t *request,
                          struct error *err);

#endif
