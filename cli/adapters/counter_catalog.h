/* The counters that this machine has. PAPI is loaded only for a name that needs it. */
#ifndef PERFD_CLI_ADAPTERS_COUNTER_CATALOG_H
#define PERFD_CLI_ADAPTERS_COUNTER_CATALOG_H

#include <jansson.h>

#include "lib/base/error.h"

/* {"papi", "papi_unavailable", "components", "groups", "counters"}; docs/counters.md has the keys.
 */
json_t *counter_catalog(bool has_natives);

/* False for a list that breaks its rule or has a misspelt name; `source` names the option. A
 * counter that is only unavailable passes, since the job may run on other machines. */
bool counter_catalog_check(const char *source, const char *list, struct error *err);

#endif
