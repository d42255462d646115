/* The names that have been found for one job's sampled addresses. A view that asks again and again
 * thus reads each file once, and needs one request where there are no new addresses. */
#ifndef PERFD_CLI_SYMBOLS_NAMING_H
#define PERFD_CLI_SYMBOLS_NAMING_H

#include <jansson.h>

#include "lib/base/error.h"

typedef json_t *asker(void *context, json_t *request, struct error *err);

struct naming *naming_create(void);

/* Accepts NULL. */
void naming_destroy(struct naming *naming);

/* The answer to `request`, asked again with names for as long as it has "unnamed" sites. */
json_t *naming_ask(struct naming *naming, asker *ask, void *context, json_t *request,
                   struct error *err);

/* The files that it has open. */
struct symbols *naming_symbols(const struct naming *naming);

#endif
